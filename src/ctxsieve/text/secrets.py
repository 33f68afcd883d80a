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


def _after_word(*prefixes: str) -> str:
    """As `_after`, where the prefix starts a word or follows an escaped line end."""
    alone = (rf"(?<={each})(?:(?<![A-Za-z0-9]{each})|(?<=\\[nt]{each}))" for each in prefixes)
    return "(?:" + "|".join(alone) + ")"


_NAMES = (
    *("PASSWORD=", "PASSWD=", "SECRET=", "TOKEN=", "API_KEY=", "SECRET_KEY=", "PRIVATE_KEY="),
    *("[?&;]password=", "[?&]token=", "[?&]access_token=", "[?&]api_key=", "client_secret="),
)
_KEY_START = r"(?=[^-]{0,200}?[A-Za-z0-9+/]{32}|\s*Proc-Type|[^\n]{0,3}\n[^\n]*[A-Za-z0-9+/]{64})"
_KEY_TO_END = rf"(?s:(?!-----).){{1,{_LONGEST_KEY}}}+(?=-----END)"
_KEY_CUT_SHORT = r"(?:[A-Za-z0-9+/=]{16,}|\s|\\n)++"

# The shared start, with a test that turns most of its occurrences away, and the forms that follow.
_FORMS = {
    r"_(?<=[bcefkmoprstuv1T]_)(?=[A-Za-z0-9]{20}|pat_|access_key|ACCESS_KEY)": (
        _after_word("gh[pousr]_", "npm_", "hf_", "gsk_") + r"([A-Za-z0-9]{30,})",
        r"(?<=github_)pat_(\w{30,})",
        _after("[sr]k_live_", "[sr]k_test_", "whsec_", "shpat_", "do[opr]_v1_") + r"(\w{20,})",
        r"""(?i:(?<=secret_)access_key)["']?[ \t]*+[=:]?[ \t]*+["']?([A-Za-z0-9/+]{40})""",
    ),
    r"-(?<=[abeikprstX]-)": (
        # OpenAI and Anthropic. Unlike a name such as sk-spinner-circle, a key has a random stretch.
        _after_word("sk-") + r"(?=[\w-]{0,60}?[A-Z0-9][A-Za-z0-9]{9})([\w-]{20,})",
        _after("glpat-", "glrt-", "GOCSPX-") + r"([\w-]{20,})",
        r"(?<=pypi-)(AgE[\w-]{20,})",
        _after("xox[abeprs]-", "xapp-") + r"(\d[\w-]{9,})",
    ),
    "A": (
        r"[KS]IA(?<![A-Z0-9]....)([A-Z0-9]{16})\b",
        "Iza" + _after_word("AIza") + r"([\w-]{35})",
        r"ccountKey=([A-Za-z0-9/+=]{40,})",
        r'ccessKey(?<=SecretAccessKey)": ?"([A-Za-z0-9/+]{40})',
    ),
    "B": (
        r"earer +(?=[\w.~+/-]{0,60}?\d)([\w.~+/-]{16,}=*)",
        "asic "
        + _after("ation: Basic ", 'ation":"Basic ', """ation["']: ["']Basic """)
        + r"([\w+/]{8,}=*)",
        r"EGIN(?<=-----BEGIN)[A-Z0-9 ]{0,20} PRIVATE KEY(?: BLOCK)?-----"
        rf"{_KEY_START}({_KEY_TO_END}|{_KEY_CUT_SHORT})",
    ),
    r"J(?<=eyJ)(?<![_-]eyJ)": (
        _after_word("eyJ") + r"([\w-]{8,2048}+\.eyJ[\w-]{8,}+\.[\w-]*)",
    ),  # JSON Web Token
    "ya29": (r"\.([\w.-]{30,})",),
    "SG": (r"\.([\w-]{22}\.[\w-]{43})",),
    "bearer": (r"(?<=ation: bearer) ([\w.~+/-]{16,}=*)",),
    "://": (
        # Not a placeholder such as ${PASSWORD}, nor a port before a query that holds an address.
        r"""[^\s:/"'<>]{0,256}+:(?![$<{*\[]|%[s(]|\d+[?#,;|])([^\s/"<>]{1,2048})@(?=[\w\[${])""",
        r"hooks\.slack\.com/services/([\w/]{20,})",
    ),
    r"=(?<=[DTNYdtny]=)": (
        # A variable or URL parameter whose value has letters and digits, and is no call or index.
        _after(*_NAMES) + r"""["']?(?=[^\s"'&;]{0,60}?\d)(?=[^\s"'&;]{0,60}?[A-Za-z])"""
        r"([\w+/=.~!@#%^*-]{8,}+)(?![(\[])",
    ),
}


def mask(text: bytes) -> bytes:
    """`text` with each credential replaced, and with as many lines as before."""
    for start, forms in _FORMS.items():
        # Compiling takes longer than a hook's other work, so it waits for a reason.
        if start.partition("(")[0].encode() in text:
            text = re.sub(f"{start}(?:{'|'.join(forms)})".encode(), _masked, text)
    return text


def unfinished(text: bytes) -> int:
    """Where to cut `text`, of which more is to come, so that no credential is split."""
    floor = max(0, len(text) - _LONGEST_KEY)
    key = text.rfind(b"-----BEGIN", floor)
    end = key if key > 0 else len(text)
    if line_end := text.rfind(b"\n", 0, end) + 1:
        return line_end
    breaks = (text.rfind(separator, 0, end) for separator in (b",", b" ", b'"', b"\x1b"))
    return next((cut for cut in breaks if cut > 0), end)


def _masked(match: re.Match[bytes]) -> bytes:
    start, end = match.span(match.lastindex or 0)
    line_ends = b"\n" * match.string.count(b"\n", start, end)
    return match.string[match.start() : start] + MASK + line_ends + match.string[end : match.end()]
