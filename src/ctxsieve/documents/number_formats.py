"""Writes a spreadsheet's number in full, in the unit that its format shows. Nothing is rounded."""

import datetime
import re
from contextlib import suppress
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

# These are quoted text, an escaped character, a currency, and then what has no text: a colour or a
# condition, padding, and the placeholders of digits.
_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].'
    r"|(?P<digits>(?i:general)|[0#?@](?:[0#?.,/]|[Ee][-+]|(?<=/)\d+)*)|(.)"
)
_IDENTIFIER = re.compile(r"\(?[0#][0# ()-]*0")  # Such as the postcode 00000, or 000-00-0000.
# These formats divide the value or apply to only some, so a suffix such as "K" would be wrong.
_SCALED = re.compile(r'[0#?],(?![0#?])|0(?:\\\.|"\.")0|\[[<>=]')
_SECTION_END = re.compile(r';(?=(?:[^"]*"[^"]*")*[^"]*$)')


def formatted(value: str, code: str, is_1904: bool) -> str:
    number = float(value)
    kind, prefix, suffix = _parsed(code)
    if kind == "duration":
        minutes, seconds = divmod(round(abs(datetime.timedelta(number).total_seconds())), 60)
        return f"{'-' if number < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if kind == "date":
        with suppress(OverflowError, ValueError):  # A number outside the calendar stays a number.
            moment = from_excel(number, MAC_EPOCH if is_1904 else WINDOWS_EPOCH)
            return str(moment).removesuffix(" 00:00:00")
    if kind == "percent":
        return f"{prefix}{number * 100:.15g}{suffix}"
    digits = value if value.isdecimal() else f"{number:.15g}"
    if kind == "identifier":
        return _filled(prefix, digits) if digits.isdecimal() else digits
    return f"{'-' if number < 0 else ''}{prefix}{digits.removeprefix('-')}{suffix}"


@lru_cache(1024)
def _parsed(code: str) -> tuple[str, str, str]:
    """Returns a format's kind, and the text before and after its number, or else its mask."""
    if is_date_format(code):
        return "duration" if is_timedelta_format(code) else "date", "", ""
    section = _SECTION_END.split(code)[0]
    if _IDENTIFIER.fullmatch(mask := re.sub(r'\[[^]]*\]|["\\]', "", section)) and "# #" not in mask:
        return "identifier", mask, ""
    tokens = list(_TOKEN.finditer(section))
    texts = ["" if each["digits"] else "".join(each.groups("")) for each in tokens]
    places = [n for n, each in enumerate(tokens) if each["digits"]]
    if not places:
        return "number", "", ""
    prefix, suffix = "".join(texts[: places[0]]).lstrip("+ "), "".join(texts[places[-1] :]).rstrip()
    # In `0 "dollars and" .00 "cents"`, the last word is the unit of only a part of the number.
    if _SCALED.search(section) or any(map(str.isalpha, "".join(texts[places[0] : places[-1]]))):
        return "number", prefix, ""
    kind = "percent" if any(each[0] == "%" for each in tokens) else "number"
    return kind, prefix, suffix


def _filled(mask: str, digits: str) -> str:
    places = mask.count("0") + mask.count("#")
    extra, padded = digits[:-places], iter(digits[-places:].zfill(mask.count("0")).rjust(places))
    return extra + re.sub("[0#]", lambda _: next(padded).strip(), mask)
