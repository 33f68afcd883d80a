"""What is known of a text beyond its single lines."""

from enum import Enum, auto
from typing import NamedTuple

TITLE = 10.0  # the worth of the note that says what the others are


class Form(Enum):
    OUTPUT = auto()
    DOCUMENT = auto()  # prose or source code, which may speak of errors without having any
    ROWS = auto()
    JSON = auto()  # its lines mean little, so notes stand in for them


class Note(NamedTuple):
    """A line of our own about the text."""

    worth: float
    text: str


class Structure(NamedTuple):
    form: Form
    notes: list[Note]
    marks: dict[int, float]  # line number -> worth
    json_line: int = 1  # where the JSON starts, since a tool may print a banner first
