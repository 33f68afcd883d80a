"""The signs of a secret, such as `password`, `ghp_`, `?sig=` or the name of `mysql`.

A sign with a capital letter counts only as it is written. Others count in any case.
"""

PRIVATE = b"</private>"

STEMS = frozenset(
    b"pass password passwd passphrase passcode pw pwd psk secret token key auth credential"
    b" credentials sessionid sessid salt pepper encrypt _pat _cookie sonar.login".split()
)
"""A secret's name holds one of these, at the end of a word."""
WORD_CHARACTERS = b"_-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

LAYOUTS = {
    b"-----BEGIN": "private key",
    b"-----END": "end of private key",
    # These take a password somewhere among their arguments.
    **dict.fromkeys(
        b"net user ,net use ,lftp ,mc alias set ,-keychain ,ssh-keygen ,add_user ,change_password ,"
        b"put-parameter ,vault login ,ConvertTo-SecureString ,acl setuser ,stats auth ,login with ,"
        b" secret 0 ,.getConnection(,jwt.sign(,jwt.verify(,jwt.encode(,jwt.decode(".split(b","),
        "arguments",
    ),
    **dict.fromkeys((b"cookie", b" -b '", b' -b "'), "cookies"),
    **dict.fromkeys((b"kind: Secret", b'kind: "Secret', b'kind": "Secret'), "kubernetes"),
    **dict.fromkeys((b'kind":"Secret', rb"kind\":\"Secret"), "kubernetes"),
}

Form = tuple[bytes, bytes, str]
"""Its signs, parted by commas; a pattern whose groups may be secrets; what these must look like."""

# A token's prefix stays, to show its kind.
_TOKENS: tuple[Form, ...] = (
    (
        b"ghp_,gho_,ghu_,ghs_,ghr_,npm_,hf_,gsk_,r8_,lin_api_,ntn_,sbp_,glsa_,nfp_,dp.st.,dp.pt.",
        rb"(?:[a-z]+\.)?([A-Za-z0-9]{30,}(?:_[0-9a-f]{8})?)",
        "any",
    ),
    (
        b"github_pat_,sk_live_,sk_test_,rk_live_,rk_test_,whsec_,shpat_,dop_v1_,doo_v1_,dor_v1_",
        rb"(\w{20,})",
        "any",
    ),
    (
        b"sk-,glpat-,glrt-,GOCSPX-,xai-,pplx-,tskey-,dckr_pat_,sb_secret_,SWMTKN-,PMAK-",
        # Unlike a name such as sk-2041-AddExport-v2, a key has a long stretch without a hyphen.
        rb"(?![a-z-]{20})(?=[\w-]{0,60}?(?![a-z]{16})\w{16})([\w-]{20,})",
        "any",
    ),
    (b"pypi-AgE,AIza,ATATT3,AGE-SECRET-KEY-", rb"([\w=-]{35,})(?![+/])", "any"),
    (b"xoxa-,xoxb-,xoxe-,xoxp-,xoxr-,xoxs-,xapp-", rb"(\d[\w-]{9,})", "any"),
    (b"AKIA,ASIA", rb"([A-Z0-9]{16})\b(?:\W{1,3}([A-Za-z0-9+/]{40})(?![\w+/]))?", "any"),
    (b":AA", rb"(?<=\d{8}:AA)([\w-]{30,})", "any"),  # a Telegram bot's
    (b"eyJ", rb"(?<![_-]eyJ)([\w-]{8,2048}+\.eyJ[\w-]{8,}+\.[\w-]*)", "any"),  # JWT
    (b"ya29.,hvs.,SG.,sk.eyJ", rb"([\w.-]{24,})", "key"),
)

_IN_URLS: tuple[Form, ...] = (
    # This must not match a port before an address in a query, or an image's tag before its digest.
    (
        b"://",
        rb"""[^\s:/"'<>]{0,256}+:(?!\d+[?#,;|/])([^\s/"<>]{1,2048}|[^\s@"<>]{8,256})"""
        rb"@(?!sha\d*[:/])(?=[\w\[${%])",
        "password in URL",
    ),
    (b"https://", rb"([\w-]{20,256}+)@", "key"),
    (
        b"sig=,signature=,hmac=,appid=,jwt=,session=,?code=,&code=",
        rb"([\w%~+/.-]{20,}+=*)(?![(\[])",
        "key",
    ),
    (b"hooks.slack.com/services/", rb"([\w/]{20,})", "any"),
    (b"/IncomingWebhook/,infura.io/,alchemy.com/v2/", rb"(?:ws/)?(?:v3/)?([\w-]{20,})", "key"),
    (b"/api/webhooks/", rb"\d{15,}/([\w-]{20,})", "any"),  # Discord's
    (b"oracle:thin:", rb"\w+/([^\s@]{1,256})@", "password"),
)

_HEADER = rb"""[\\"'\]]* *(?::|=>?|,) *\[?[fb]?[\\"']*"""
_IN_HEADERS: tuple[Form, ...] = (
    (
        b"authorization",
        _HEADER + rb"(?:[\w-]{3,12} +)?([\w.~+/:-]{8,}+=*+)(?![\w(\[]| \w+=)",
        "token",
    ),
    (b"basic ", rb"([A-Za-z0-9+/]{6,}+=*)", "basic"),
    (b"bearer ", rb" *([\w.~+/|-]{8,}=*)", "token"),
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
    *((programs, _ARGUMENTS + flag + _WORD, "password") for programs, flag in _OPTIONS.items()),
    (
        b"curl ",
        _ARGUMENTS + rb"(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])" + _AFTER_USER,
        "password",
    ),
    (b"smbclient ", _ARGUMENTS + rb"""-U ?["']?[\w.@\\/-]+%([^\s"'\\]+)""", "password"),
    (b" -a , --auth ", _AFTER_USER, "strong"),
    (b"sshpass ", rb"-p ?" + _WORD, "password"),
    (b" login ", rb"(?:-[^\n|;&]{0,200}? |\S+ (?:-u \S+ )?)?-p " + _WORD, "password"),
    (b" -u , --user , --username ", rb"\S+ -[pP] " + _WORD, "strong"),  # of any program
    (b"htpasswd ", rb"-\w*b\w* (?:[^\s|;&>]+ ){1,3}" + _WORD, "password"),
    (b"sqlplus ", rb"(?:-\w+ )*\w+/([^\s@]{1,256})", "password"),
)

_REST = rb'((?:[^\s"\\]|\\[^nrtu"\\])++)'  # the rest of a word, perhaps in a JSON string
_NETRC = rb"(?:(?:login|account|port) +\S+\s+)*password +" + _REST
_SQL_PASSWORD = rb"""(?i)(?:with \w+ )?by (?:'([^'\n]{1,256})'|"([^"\n]{1,256})")"""
_IN_FILES: tuple[Form, ...] = (
    (b"machine ", rb"\S+\s+" + _NETRC, "password"),
    (b"default login ", rb"(?!anonymous)\S+\s+" + _NETRC, "password"),
    (
        b":5432:,:5433:,:5434:,:5439:,:6432:,:6543:,:*:",  # .pgpass
        rb"(?:[A-Za-z_][\w-]*|\*):(?:[A-Za-z_][\w.@-]*|\*):" + _REST + rb'(?![^\n"\\])',
        "password",
    ),
    (b":$1$,:$5$,:$6$,:$y$,:$2b$,:$2y$,:$apr1$", rb"([\w./$=]{30,})", "key"),  # shadow, .htpasswd
    (b"\tTRUE\t,\tFALSE\t", rb"\d+\t[\w.%-]+\t(\S+)", "key"),  # a cookie jar
    (b'"jwt": {', rb'[^{}]{0,300}?"Key": "([^"\n]+)"', "password"),  # appsettings.json
    (b"IDENTIFIED ", _SQL_PASSWORD, "password"),
    (b"identified ", _SQL_PASSWORD, "strong"),  # in lower case it may be prose
    (
        b"mnemonic,seed phrase,seed_phrase,recovery phrase",  # a wallet's
        rb"""\W{1,6}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})(?![\w ,.])""",
        "any",
    ),
    (
        b"auth(,auth=(,BasicAuth(,HTTPBasicAuth(,NetworkCredential(,.login(",
        rb"""["'][^"'\n]{1,256}["'], ?["']([^"'\s]{1,256})["']\)""",
        "password",
    ),
)

_PIPED = rb" ?\| ?[^|]*$"
_SIGN_LAST: tuple[Form, ...] = (
    (b"@tcp(", rb"[\w.-]:([^\s:/\"'`]{1,256})$", "password"),  # Go's name for a database
    (b" --password-stdin, --with-token,sudo -S", rb"echo (?:-n )?" + _WORD + _PIPED, "password"),
    (b"chpasswd", rb"echo " + _AFTER_USER + rb'\\?"?' + _PIPED, "password"),
)


def _by_sign(*forms: Form) -> dict[bytes, Form]:
    return {sign: form for form in forms for sign in form[0].split(b",")}


OPENING = _by_sign(*_TOKENS, *_IN_URLS, *_IN_HEADERS, *_IN_COMMANDS, *_IN_FILES)
"""The forms whose pattern follows the sign."""
CLOSING = _by_sign(*_SIGN_LAST)
"""The forms whose pattern ends where the sign starts."""
