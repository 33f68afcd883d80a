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
    r"""(["'`])(\w(?:(?!\1)[^\n\\]){20,160})\1"""
)
_PLACEHOLDER = re.compile(r"[$#]?\{[^}]*\}|%[-+#\d.]*[a-zA-Z]|\$\w+")
_SENTENCE = re.compile(r"\b(?:[A-Za-z]+ ){7,11}[A-Za-z]+")
_IDENTIFIER = re.compile(r"\b[A-Za-z]{3,}(?:_[A-Za-z]{3,}|(?<=[a-z])[A-Z][a-z]{2,}){1,2}\b")
_VALUES = ("42", "user_id", "/srv/app/config.yaml", "application/json", "None", "session", "8080")
_MIX = {"name": 0.55, "error": 0.22, "mention": 0.11, "fragment": 0.11, "recalled": 0.01}
"""The share of each kind of question. Few ask for a test's or document's very words."""
_PREFIXES = ("", "Error: ", "ValueError: ", "2024-05-01 10:32:07 ERROR worker failed: ")


def from_code(suite: Suite, index: Index, most: int) -> list[Question]:
    """Derive at most `most` questions from the files of a stored repository."""
    choose = random.Random(SEED)
    errors, names, recalled = defaultdict(list), defaultdict(list), {}
    mentioned: set[str] = set()
    for source in index.sources():
        path, content = suite.path_of(source), index.read(source.label)
        text = content.decode()
        if role_of(path) is not Role.SOURCE:
            # A few words of one sentence stand for a question that a document or test answers.
            if sentences := _SENTENCE.findall(text):
                sentence = choose.choice(sentences)
                recalled[" ".join(choose.sample(sentence.split(), 7))] = [Label(texts=(sentence,))]
            mentioned.update(_IDENTIFIER.findall(text))
            continue
        for found in _MESSAGE.finditer(text):
            # A message that ends in a space has a value appended to it.
            message = re.sub(" $", " {}", _PLACEHOLDER.sub("{}", found[2]))
            if len(re.findall(r"\w+", message)) >= 4:
                line = text.count("\n", 0, found.start(2)) + 1
                errors[message].append(Label(path, line, line))
        for definition in definitions(content):
            if len(definition.name) >= 6 and definition.name[0] != ".":
                line = content.count(b"\n", 0, definition.signature) + 1
                names[definition.name].append(Label(path, line, line))

    def printed(message: str) -> str:
        """A value at run time is often a name that the code has elsewhere."""
        values = [*_VALUES, *choose.sample(sorted(names), min(len(names), len(_VALUES)))]
        filled = _PLACEHOLDER.sub(lambda _: choose.choice(values), message)
        return choose.choice(_PREFIXES) + filled

    pieces = (name[2:-2] for name in names if len(name) >= 12 and name.isalpha())
    kinds = {
        "error": {printed(message): labels for message, labels in errors.items()},
        "name": names,
        "mention": {name: [Label(texts=(name,))] for name in mentioned},
        "recalled": recalled,
        "fragment": {piece: [Label(texts=(piece,))] for piece in pieces},
    }
    return [
        Question(f"{kind}: {text}", text, asked[text], kind)
        for kind, asked in kinds.items()
        for text in choose.sample(sorted(asked), min(int(most * _MIX[kind]), len(asked)))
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
