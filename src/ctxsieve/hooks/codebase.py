"""The definitions in a project's source, read without an index and quickly enough for a hook."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.policy.rules import Rules
from ctxsieve.store.files import skips
from ctxsieve.text.secrets import mask
from ctxsieve_retrieval.outline import definitions
from ctxsieve_retrieval.roles import Role, role_of

_MAX_FOLDERS, _MAX_BYTES = 2000, 4 << 20
_MOST_MENTIONS = 60
_LANGUAGES = (".js .mjs .cjs .jsx .ts .tsx", ".c .h .cc .cpp .hpp", ".java .kt", ".ex .exs")
_TYPE = rb"[^(\n]*\b(?:class|impl|module|trait|type|struct|interface|enum) "


class Function(NamedTuple):
    file: str
    first: int
    last: int
    name: str

    def holds(self, other: "Function") -> bool:
        return self.file == other.file and self.first <= other.first and other.last <= self.last


class Codebase:
    """The files in the language of the `printed` ones that the rules let us read, nearest first."""

    def __init__(self, folder: Path, root: Path, printed: list[str], rules: Rules) -> None:
        self.folder, self.texts = folder, dict[str, bytes]()
        self.sources, self.tests = list[str](), list[str]()
        self.outline = cache(lambda file: list(_functions(file, self.texts[file])))
        # A credential is recognised by what stands around it, so a file is masked as a whole.
        self.masked = cache(lambda file: mask(self.texts[file]).decode("utf-8", "replace"))
        room, suffixes = _MAX_BYTES, _suffixes(printed)
        # The printed files come first, since a large project is not read to its end.
        named = (os.path.realpath(folder / file) for file in printed)
        own = [path for path in named if Path(path).is_relative_to(root) and os.path.isfile(path)]
        for path in chain(own, _files(folder, suffixes)):
            file, role = os.path.relpath(path, folder), role_of(os.path.relpath(path, root))
            is_code = role in (Role.SOURCE, Role.TEST) and not skips.of_file(os.path.basename(path))
            if file in self.texts or not is_code:
                continue
            with suppress(OSError, UserError):
                if rules.restricts_reading:
                    rules.check_read(Path(path), found_in=root)
                if (room := room - os.path.getsize(path)) < 0:
                    break
                self.texts[file] = Path(path).read_bytes().replace(b"\r\n", b"\n")
                (self.tests if role is Role.TEST else self.sources).append(file)

    def find(self, printed: str) -> str | None:
        """Find the file that a tool has printed. Go and Java leave out its folder."""
        if (name := os.path.relpath(self.folder / printed, self.folder)) in self.texts:
            return name
        found = [file for file in self.texts if file.endswith(os.sep + name)]
        return found[0] if len(found) == 1 else None

    def around(self, file: str, line: int) -> Function | None:
        return next((f for f in reversed(self.outline(file)) if f.first <= line <= f.last), None)

    def named(self, name: str, near: str) -> list[Function]:
        """Of several functions with a name, prefer those in the file `near` or the one it tests."""
        found = self._by_name[name]
        return [f for f in found if Path(f.file).stem in os.path.basename(near)] or found

    def callees(self, caller: Function) -> list[list[Function]]:
        """For each name that `caller` calls, find the functions that it may stand for."""
        body = self.lines(caller.file, caller.first + 1, caller.last).decode("utf-8", "replace")
        names = set(re.findall(r"(\w+)\(", body)) - {caller.name}
        return [found for name in sorted(names) if (found := self.named(name, caller.file))]

    def mentioning(self, word: str) -> list[Function]:
        """Find the functions with `word` in them, in any case, unless it is a common one."""
        needle, found = word.encode(), set()
        if sum(text.count(needle) for text in self._lowered.values()) <= _MOST_MENTIONS:
            for file, text in self._lowered.items():
                for match in re.finditer(re.escape(needle), text) if needle in text else ():
                    found.add(self.around(file, text.count(b"\n", 0, match.start()) + 1))
        return [*filter(None, found)]

    @cached_property
    def _lowered(self) -> dict[str, bytes]:
        return {file: self.texts[file].lower() for file in self.sources}

    @cached_property
    def _by_name(self) -> defaultdict[str, list[Function]]:
        found = defaultdict(list)
        for function in chain.from_iterable(map(self.outline, self.sources)):
            found[function.name].append(function)
        return found

    def lines(self, file: str, first: int, last: int) -> bytes:
        return b"\n".join(self.texts[file].split(b"\n", last)[max(first, 1) - 1 : last])


def _functions(file: str, text: bytes) -> Iterator[Function]:
    line, counted = 1, 0
    for _, start, end, _, name in definitions(text):
        line, counted = line + text.count(b"\n", counted, start), start
        if not re.match(_TYPE, text[start : start + 200]):  # A type has no behaviour to be wrong.
            last = line + text[start:end].rstrip().count(b"\n")
            yield Function(file, line, last, name.rpartition(".")[2])


def _suffixes(printed: list[str]) -> tuple[str, ...]:
    own = {os.path.splitext(file)[1] for file in printed} - {""}
    kin = (suffixes for suffixes in map(str.split, _LANGUAGES) if not own.isdisjoint(suffixes))
    return tuple(own.union(*kin))


def _files(top: Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    """Links are passed over, since they may lead out of the project."""
    for folder, folders, files in islice(os.walk(top), _MAX_FOLDERS):
        if skips.of_entries([*folders, *files]):
            folders.clear()
            continue
        visible = (name for name in sorted(folders) if not name.startswith("."))
        folders[:] = [name for name in visible if not skips.of_folder(name, files, False)]
        for name in sorted(files):
            path = os.path.join(folder, name)
            if name.endswith(suffixes) and os.path.isfile(path) and not os.path.islink(path):
                yield path
