"""Questions that need no labelling: pasted errors, names, fragments, and those without answer."""

import random
import re
from collections import defaultdict

from ctxsieve_eval.search.suites import SEED, Label, Question, Suite
from ctxsieve_retrieval import Index
from ctxsieve_retrieval.outline import definitions
from ctxsieve_retrieval.roles import Role, role_of

_MESSAGE = re.compile(
    r"""(?:raise|throw|Errorf|errors\.New|panic|[Ee]rror|Exception)\b[^"'`;#/]{0,60}"""
    r"""(["'`])(\w[^\n\\]{20,160}?)\1"""
)
_PLACEHOLDER = re.compile(r"[$#]?\{[^}]*\}|%[-+#\d.]*[a-zA-Z]|\$\w+")
_VALUES = ("42", "user_id", "/srv/app/config.yaml", "application/json", "None", "session", "8080")
_PREFIXES = ("", "Error: ", "ValueError: ", "2024-05-01 10:32:07 ERROR worker failed: ")


def from_code(suite: Suite, index: Index, most: int) -> list[Question]:
    """At most `most` questions of each kind, from the source files of a stored repository."""
    choose = random.Random(SEED)
    errors, names = defaultdict(list), defaultdict(list)
    for source in index.sources():
        if role_of(path := suite.path_of(source)) is not Role.SOURCE:
            continue
        text = (content := index.read(source.label)).decode()
        for found in _MESSAGE.finditer(text):
            if len(_PLACEHOLDER.sub("", found[2]).split()) >= 4:
                line = text.count("\n", 0, found.start(2)) + 1
                errors[found[2]].append(Label(path, line, line))
        for definition in definitions(content):
            if len(definition.name) >= 6:
                line = content.count(b"\n", 0, definition.signature) + 1
                names[definition.name].append(Label(path, line, line))

    def printed(message: str) -> str:
        return choose.choice(_PREFIXES) + _PLACEHOLDER.sub(
            lambda _: choose.choice(_VALUES), message
        )

    pieces = (name[2:-2] for name in names if len(name) >= 12 and name.isalpha())
    kinds = {
        "error": {printed(message): labels for message, labels in errors.items()},
        "name": names,
        "fragment": {piece: [Label(texts=(piece,))] for piece in pieces},
    }
    return [
        Question(f"{kind}: {text}", text, asked[text], kind)
        for kind, asked in kinds.items()
        for text in choose.sample(sorted(asked), min(most, len(asked)))
    ]


def unanswerable(suite: Suite, suites: list[Suite]) -> list[Question]:
    """Questions that were written for other text, a fifth as many as the suite has."""
    choose = random.Random(SEED)
    others = [
        question
        for other in suites
        if other.holds_outputs != suite.holds_outputs and not other.document_ids
        for question in other.questions
    ]
    return [
        Question(f"none: {own.id}", choose.choice(others).text, [], "unrelated", source=own.source)
        for own in (suite.questions[::5] if others else ())
    ]
