"""Ordered lists, whose items keep the numbers or letters that a browser shows."""

from collections.abc import Mapping

from ctxsieve.documents.markup import ordinal

_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_RUN = 50  # markdownify counts an item's elder siblings, which is quadratic


class OrderedList:
    """Markdown only counts up, in digits. Other lists get bullets, and their labels as text."""

    def __init__(self, attributes: Mapping[str, str]) -> None:
        self._start = _number(attributes.get("start", ""))
        self._form = _FORMS.get(attributes.get("type", ""), "")
        self._step = -1 if "reversed" in attributes else 1
        self._is_plain = self._step == 1 and not self._form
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
                html[at] = f"<li>{ordinal(number, self._form)}. "
            elif number != expected or number % _RUN == 0 or (place == 0 and number != 1):
                html[at] = f'</ol><ol start="{number}"><li>'
            expected = number + self._step


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None
