"""Masks well-known credentials before text reaches the disk.

A regular expression scans quickly only for a literal start. So the forms are grouped by a character
that they share: one scan finds that, and looks behind it for the rest of a prefix. In each form the
last group is the secret, and the prefix stays to show what kind it was.
"""

import re

MASK = b"[masked]"

_LONGEST_KEY = 16_384  # an 8192-bit RSA key is 6,400 B, before indentation or log prefixes


def _after(*prefixes: str) -> str:
    return "(?:" + "|".join(f"(?<={prefix})" for prefix in prefixes) + ")"


def _word(prefix: str) -> str:
    """A look-behind for `prefix` at the start of a word, or after an escape such as `\\n`."""
    return rf"(?<={prefix})(?:(?<![A-Za-z0-9]{prefix})|(?<=\\[nt]{prefix}))"


# Names in code are in one case or have no digit. A random string of this length is not like that.
_RANDOM = r"(?=[\w-]{0,60}?[A-Z0-9])"
_VALUE = r"""(?=[^\s"'&;]{0,60}?\d)(?=[^\s"'&;]{0,60}?[A-Za-z])([\w+/=.~!@#%^*-]{8,}+)(?![(\[])"""
_VARIABLES = ("PASSWORD", "PASSWD", "SECRET", "TOKEN", "API_KEY", "SECRET_KEY", "PRIVATE_KEY")
_PARAMETERS = ("[?&;]password", "[?&]token", "[?&]access_token", "[?&]api_key", "client_secret")

_FORMS = {
    # GitHub, npm, Hugging Face, Groq; Stripe; Shopify, DigitalOcean; AWS
    "_": rf"(?<=[bcefhkmoprstuv1T]_)(?=[A-Za-z0-9]{{20}}|pat_|(?i:access_key))(?:"
    rf"(?:{'|'.join(map(_word, ('gh[pousr]_', 'npm_', 'hf_', 'gsk_')))})([A-Za-z0-9]{{30,}})"
    rf"|(?<=github_)pat_(\w{{30,}})"
    rf"|{_after('[sr]k_live_', '[sr]k_test_', 'whsec_', 'shpat_', 'do[opr]_v1_')}(\w{{20,}})"
    rf"""|(?i:(?<=secret_)access_key)["']?[ \t]*[=: ][ \t]*["']?([A-Za-z0-9/+]{{40}}))""",
    # OpenAI, Anthropic; GitLab, PyPI, Google OAuth; Slack; private keys
    "-": rf"(?<=[a-tiX]-)(?:{_word('sk-')}(?=[\w-]{{0,60}}?[A-Za-z0-9]{{12}}){_RANDOM}([\w-]{{20,}})"
    rf"|(?:{_after('glpat-', 'glrt-', 'GOCSPX-')}|(?<=pypi-)(?=AgE))([\w-]{{20,}})"
    rf"|{_after('xox[abeprs]-', 'xapp-')}(\d[\w-]{{9,}}))",
    # AWS, Google; Azure, AWS; HTTP
    "A": r"(?:(?:KIA|SIA)(?<![A-Z0-9]....)([A-Z0-9]{16})\b|Iza([\w-]{35})"
    r"""|(?:ccountKey=|ccessKey(?<=SecretAccessKey)": ?")([A-Za-z0-9/+=]{40,}))""",
    "B": rf"(?:earer +(?=[\w.~+/-]{{0,60}}?\d)([\w.~+/-]{{16,}}=*)"
    r"""|asic (?:(?<=ation: Basic )|(?<=ation":"Basic )|(?<=ation["']: ["']Basic ))([\w+/]{8,}=*)"""
    r"|EGIN(?<=-----BEGIN)[A-Z0-9 ]{0,20} PRIVATE KEY(?: BLOCK)?-----"
    r"((?=[^-]{0,200}?[A-Za-z0-9+/]{32}|\s*Proc-Type)"
    rf"(?:(?:(?!-----)(?s:.)){{1,{_LONGEST_KEY}}}+(?=-----END)|(?:[A-Za-z0-9+/=]{{16,}}|\s|\\n)++)))",
    # JSON Web Token
    "J": r"(?<=eyJ)(?<![\w-]eyJ)([\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*)",
    # A password in a URL, unless it is a placeholder; a Slack webhook
    "://": r"""(?:[^\s:/"'<>]{0,256}+:(?![$<{%*\[])([^\s/"<>]{1,512})@(?=[\w\[$])"""
    r"|hooks\.slack\.com/services/([\w/]{20,}))",
    # An environment variable or a URL parameter
    "=": rf"""(?<=[DTNYdtny]=){_after(*(f"{name}=" for name in _VARIABLES + _PARAMETERS))}["']?{_VALUE}""",
}


def mask(text: bytes) -> bytes:
    """`text` with each credential replaced, and with as many lines as before."""
    for start, form in _FORMS.items():
        # Compiling takes longer than a hook's other work, so it waits for a reason.
        if start.encode() in text:
            text = re.sub((start + form).encode(), _masked, text)
    return text


def unfinished(text: bytes) -> int:
    """Where to cut `text`, of which more is to come, so that no credential is split."""
    floor = max(0, len(text) - _LONGEST_KEY)
    key = text.rfind(b"-----BEGIN", floor)
    end = key if key > 0 else len(text)
    breaks = (text.rfind(separator, 0, end) + 1 for separator in (b"\n", b",", b" ", b"\r"))
    return next((cut for cut in breaks if cut > len(text) // 2), end)


def _masked(match: re.Match[bytes]) -> bytes:
    start, end = match.span(match.lastindex or 0)
    line_ends = b"\n" * match.string.count(b"\n", start, end)
    return match.string[match.start() : start] + MASK + line_ends + match.string[end : match.end()]
