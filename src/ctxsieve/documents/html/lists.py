"""Ordered lists, whose items keep the numbers or letters that a browser shows."""

from collections.abc import Mapping

_ROMAN_NUMERALS = ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")
_ROMAN_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_MOST_LETTERED = 4000  # Past this number, letters and Roman numerals only grow longer.
_RUN = 50  # markdownify counts the items before each item, so a long list is split.


class OrderedList:
    """Markdown only counts up, in digits. Other lists get bullets, and their labels as text."""

    def __init__(self, attributes: Mapping[str, str]) -> None:
        self._start = _number(attributes.get("start", ""))
        self._form = attributes.get("type", "")
        self._step = -1 if "reversed" in attributes else 1
        self._is_plain = self._step == 1 and self._form not in ("a", "A", "i", "I")
        self._items: list[tuple[list[str], int, int | None]] = []
        """Where each item's opening belongs, and the number that it asks for."""
        self.tag = "ol" if self._is_plain else "ul"

    def add_item(self, html: list[str], attributes: Mapping[str, str]) -> None:
        """Keep a place in `html` for its opening: a list that counts down starts at its length."""
        self._items.append((html, len(html), _number(attributes.get("value", ""))))
        html.append("<li>")

    def finish(self) -> None:
        first = 1 if self._step == 1 else len(self._items)
        expected = first if self._start is None else self._start
        for place, (html, at, asked) in enumerate(self._items):
            number = expected if asked is None else asked
            if not self._is_plain:
                html[at] = f"<li>{_label(number, self._form)}. "
            elif number != expected or number % _RUN == 0 or (place == 0 and number != 1):
                html[at] = f'</ol><ol start="{number}"><li>'
            expected = number + self._step


def _label(number: int, form: str) -> str:
    if form.lower() not in ("a", "i") or not 0 < number < _MOST_LETTERED:
        return str(number)
    text = ""
    if form.lower() == "a":  # After z comes aa, and then bb.
        repeats, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (repeats + 1)
    else:
        for numeral, value in zip(_ROMAN_NUMERALS, _ROMAN_VALUES, strict=True):
            repeats, number = divmod(number, value)
            text += numeral * repeats
    return text.upper() if form.isupper() else text


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None
