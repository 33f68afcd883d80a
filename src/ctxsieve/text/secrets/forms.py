"""Secrets that stand in a fixed form right beside a keyword, such as `ghp_`, `?sig=` or `mysql`."""

from collections.abc import Callable, Iterator

from ctxsieve.text.secrets.spans import Span, compiled, line_before
from ctxsieve.text.secrets.values import (
    is_basic_auth,
    is_key,
    is_password,
    is_password_in_url,
    is_real,
    is_strong,
    is_token,
)

Form = tuple[bytes, bytes, Callable[[bytes], bool]]
"""A form has keywords parted by commas, a pattern whose groups may be secrets, and their test."""

# A token's prefix stays, to show its kind.
_TOKENS: tuple[Form, ...] = (
    (
        b"ghp_,gho_,ghu_,ghs_,ghr_,npm_,hf_,gsk_,r8_,lin_api_,ntn_,sbp_,glsa_,nfp_,dp.st.,dp.pt.",
        rb"(?:[a-z]+\.)?([A-Za-z0-9]{30,}(?:_[0-9a-f]{8})?)",
        is_real,
    ),
    (
        b"github_pat_,sk_live_,sk_test_,rk_live_,rk_test_,whsec_,shpat_,dop_v1_,doo_v1_,dor_v1_",
        rb"(\w{20,})",
        is_real,
    ),
    (
        b"sk-,glpat-,glrt-,GOCSPX-,xai-,pplx-,tskey-,dckr_pat_,sb_secret_,SWMTKN-,PMAK-",
        # Unlike a name such as sk-2041-AddExport-v2, a key has a long stretch without a hyphen.
        rb"(?![a-z-]{20})(?=[\w-]{0,60}?(?![a-z]{16})\w{16})([\w-]{20,})",
        is_real,
    ),
    (b"pypi-AgE,AIza,ATATT3,AGE-SECRET-KEY-", rb"([\w=-]{35,})(?![+/])", is_real),
    (b"xoxa-,xoxb-,xoxe-,xoxp-,xoxr-,xoxs-,xapp-", rb"(\d[\w-]{9,})", is_real),
    (b"AKIA,ASIA", rb"([A-Z0-9]{16})\b(?:\W{1,3}([A-Za-z0-9+/]{40})(?![\w+/]))?", is_real),
    (b":AA", rb"(?<=\d{8}:AA)([\w-]{30,})", is_real),  # Telegram's bots have such tokens.
    (b"eyJ", rb"(?<![_-]eyJ)([\w-]{8,2048}+\.eyJ[\w-]{8,}+\.[\w-]*)", is_real),  # JWT
    (b"ya29.,hvs.,SG.,sk.eyJ", rb"([\w.-]{24,})", is_key),
)

_IN_URLS: tuple[Form, ...] = (
    # This must not match a port before an address in a query, or an image's tag before its digest.
    (
        b"://",
        rb"""[^\s:/"'<>]{0,256}+:(?!\d+[?#,;|/])([^\s/"<>]{1,2048}|[^\s@"<>]{8,256})"""
        rb"@(?!sha\d*[:/])(?=[\w\[${%])",
        is_password_in_url,
    ),
    (b"https://", rb"([\w-]{20,256}+)@", is_key),
    (
        b"sig=,signature=,hmac=,appid=,jwt=,session=,?code=,&code=",
        rb"([\w%~+/.-]{20,}+=*)(?![(\[])",
        is_key,
    ),
    (b"hooks.slack.com/services/", rb"([\w/]{20,})", is_real),
    (b"/IncomingWebhook/,infura.io/,alchemy.com/v2/", rb"(?:ws/)?(?:v3/)?([\w-]{20,})", is_key),
    (b"/api/webhooks/", rb"\d{15,}/([\w-]{20,})", is_real),  # Discord's
    (b"oracle:thin:", rb"\w+/([^\s@]{1,256})@", is_password),
)

_HEADER = rb"""[\\"'\]]* *(?::|=>?|,) *\[?[fb]?[\\"']*"""
_IN_HEADERS: tuple[Form, ...] = (
    (
        b"authorization",
        _HEADER + rb"(?:[\w-]{3,12} +)?([\w.~+/:-]{8,}+=*+)(?![\w(\[]| \w+=)",
        is_token,
    ),
    (b"basic ", rb"([A-Za-z0-9+/]{6,}+=*)", is_basic_auth),
    (b"bearer ", rb" *([\w.~+/|-]{8,}=*)", is_token),
)

# The other arguments of the same command, which may take several lines.
_ARGUMENTS = rb"(?:[^\n|;&\\]|[;&](?=\w| \w+=)|\\\n?){0,400}?(?<= )"
_WORD = rb"""(?:'([^'\n]{1,256})'|\\?"([^"\\\n]{1,256})\\?"|([^\s"'`\\;|)-][^\s"'`\\;|)]{0,256}))"""
_USER = rb"(?:[^\s:'\"+][^\s:'\"]*+:|:)"
_AFTER_USER = rb"""(?:'%s([^'\n]+)'|\\?"%s([^"\\\n]+)|%s([^\s"'`\\;|)]+))""" % (_USER, _USER, _USER)
_OPTIONS = {
    b"mysql ,mysqldump ,mysqladmin ,mariadb ,mariadb-dump ,7z ,7za ,rar ,unrar ": rb"-p",
    b"mongo -,mongosh ,mongodump ,mongorestore ,mongoexport ,mongoimport ,cqlsh ": rb"-p ",
    b"sqlcmd ,zip ,unzip ,ipmitool ,mosquitto_pub ,mosquitto_sub ": rb"-[a-z]{0,3}P ?",
    b"ldapsearch ,ldapadd ,ldapmodify ,ldapdelete ,ldapwhoami ,ldappasswd ": rb"-w ",
    b"redis-cli ,valkey-cli ": rb"-a ",
    b"openssl ": rb"(?:-k |-pass\w* pass:)",
    b"nuget push ": rb"-k ",
    b"secret set ": rb"(?:-b|--body|--value)[ =]",
}
_IN_COMMANDS: tuple[Form, ...] = (
    *((programs, _ARGUMENTS + flag + _WORD, is_password) for programs, flag in _OPTIONS.items()),
    (
        b"curl ",
        _ARGUMENTS + rb"(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])" + _AFTER_USER,
        is_password,
    ),
    (b"smbclient ", _ARGUMENTS + rb"""-U ?["']?[\w.@\\/-]+%([^\s"'\\]+)""", is_password),
    (b" -a , --auth ", _AFTER_USER, is_strong),
    (b"sshpass ", rb"-p ?" + _WORD, is_password),
    (b" login ", rb"(?:-[^\n|;&]{0,200}? |\S+ (?:-u \S+ )?)?-p " + _WORD, is_password),
    (b" -u , --user , --username ", rb"\S+ -[pP] " + _WORD, is_strong),  # Many programs take these.
    (b"htpasswd ", rb"-\w*b\w* (?:[^\s|;&>]+ ){1,3}" + _WORD, is_password),
    (b"sqlplus ", rb"(?:-\w+ )*\w+/([^\s@]{1,256})", is_password),
)

_REST = rb'((?:[^\s"\\]|\\[^nrtu"\\])++)'  # This is the rest of a word, perhaps in a JSON string.
_NETRC = rb"(?:(?:login|account|port) +\S+\s+)*password +" + _REST
_SQL_PASSWORD = rb"""(?i)(?:with \w+ )?by (?:'([^'\n]{1,256})'|"([^"\n]{1,256})")"""
_IN_FILES: tuple[Form, ...] = (
    (b"machine ", rb"\S+\s+" + _NETRC, is_password),
    (b"default login ", rb"(?!anonymous)\S+\s+" + _NETRC, is_password),
    (
        b":5432:,:5433:,:5434:,:5439:,:6432:,:6543:,:*:",  # .pgpass
        rb"(?:[A-Za-z_][\w-]*|\*):(?:[A-Za-z_][\w.@-]*|\*):" + _REST + rb'(?![^\n"\\])',
        is_password,
    ),
    (b":$1$,:$5$,:$6$,:$y$,:$2b$,:$2y$,:$apr1$", rb"([\w./$=]{30,})", is_key),  # shadow, .htpasswd
    (b"\tTRUE\t,\tFALSE\t", rb"\d+\t[\w.%-]+\t(\S+)", is_key),  # a cookie jar
    (b'"jwt": {', rb'[^{}]{0,300}?"Key": "([^"\n]+)"', is_password),  # appsettings.json
    (b"IDENTIFIED ", _SQL_PASSWORD, is_password),
    (b"identified ", _SQL_PASSWORD, is_strong),  # In lower case it may be prose.
    (
        b"mnemonic,seed phrase,seed_phrase,recovery phrase",  # These restore a wallet.
        rb"""\W{1,6}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})(?![\w ,.])""",
        is_real,
    ),
    (
        b"auth(,auth=(,BasicAuth(,HTTPBasicAuth(,NetworkCredential(,.login(",
        rb"""["'][^"'\n]{1,256}["'], ?["']([^"'\s]{1,256})["']\)""",
        is_password,
    ),
)

_PIPED = rb" ?\| ?[^|]*$"
# These patterns end where their keyword starts. All others start where it ends.
_KEYWORD_LAST: tuple[Form, ...] = (
    (b"@tcp(", rb"[\w.-]:([^\s:/\"'`]{1,256})$", is_password),  # Go names a database so.
    (b" --password-stdin, --with-token,sudo -S", rb"echo (?:-n )?" + _WORD + _PIPED, is_password),
    (b"chpasswd", rb"echo " + _AFTER_USER + rb'\\?"?' + _PIPED, is_password),
)

_ALL = (*_TOKENS, *_IN_URLS, *_IN_HEADERS, *_IN_COMMANDS, *_IN_FILES, *_KEYWORD_LAST)
FORMS = {keyword: form for form in _ALL for keyword in form[0].split(b",")}


def find(text: bytes, keyword: bytes, stretches: list[Span]) -> Iterator[Span]:
    """Each stretch runs from the end of `keyword` to where its secret must end at the latest."""
    _, pattern, is_secret = form = FORMS[keyword]
    looks_back = form in _KEYWORD_LAST
    for keyword_end, limit in stretches:
        if looks_back:
            start = keyword_end - len(keyword)
            found = compiled(pattern).search(text, start - len(line_before(text, start)), start)
        else:
            found = compiled(pattern).match(text, keyword_end, limit)
        if found:
            groups = enumerate(found.groups(), 1)
            yield from (found.span(group) for group, value in groups if value and is_secret(value))
