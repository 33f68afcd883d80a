"""The digests of JSON, JSON Lines and XML: a line for each path, odd records, the first ones."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from ctxsieve.digest.data.excerpts import numbered, probes, quote_ends
from ctxsieve.digest.data.jsonbrief import abridged
from ctxsieve.digest.data.jsonstream import DECODER, Stream
from ctxsieve.digest.data.jsontree import ITEMS, MEMBERS, Node, Path, Record
from ctxsieve.digest.data.summary import SAMPLES, TITLE, Field, Finding, SetAside, write_summary
from ctxsieve.digest.data.tally import UNREADABLE
from ctxsieve.digest.data.values import brief, is_grave
from ctxsieve.digest.kind import Wish, Writer
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.page import WIDTH, Page, Position
from ctxsieve.digest.wording import counted, line_range, listing

Shown = tuple[str, Sequence[Span]]

_LEAST_RECORD = 120  # bytes; if all records fit at this size, all are shown
_OTHER_TEXT_SHARE = 0.3
_FEW_RECORDS, _FEW_SCALARS = 2, 8  # the lines for their paths already show all of them
_PLACE_BYTES = 12
_LONG_PREFIX = 8  # characters
_OTHER_LINES = 100


def of_json(lines: Lines, start: int) -> Writer | None:
    """For a text in which something like JSON starts at byte `start`."""
    sample = [line.strip() for line in probes(lines, whole=lines.total > 2)]
    records = sum(line.startswith('{"') and line.endswith("}") for line in sample)
    if records * 2 > len(sample) > 2:
        return JsonLines(lines)
    json = Json(lines, start)
    return json if json.is_most_of_the_text() else None


def of_xml(lines: Lines) -> Writer | None:
    from ctxsieve.digest.data.xmltree import parsed

    if (value := parsed(lines.data)) is None:
        return None
    root = Node((), [])
    root.add([value], None)
    return Xml(root)


class Xml:
    def __init__(self, root: Node) -> None:
        self._root = root

    def write(self, page: Page, wish: Wish) -> None:
        page.put((TITLE,), "[XML, written here as JSON; a line for each path]")
        _summarise(page, wish, self._root, _show_record, partial(_write_samples, page, self._root))


class Json:
    """One value, or one after another as from `jq`, starting at byte `start`."""

    def __init__(self, lines: Lines, start: int) -> None:
        self._lines, self._start = lines, start

    def is_most_of_the_text(self) -> bool:
        """If not, it is some other text that quotes JSON or only starts like it."""
        root, (first, last), _ = self._reading
        others = self._lines.total - (last - first + 1)
        if others > _OTHER_LINES or len(root.tree) < 2:
            return False
        around = self._lines.between(1, first - 1) + self._lines.between(last + 1, last + others)
        return sum(map(len, around)) * 2 < len(self._lines.data)

    def write(self, page: Page, wish: Wish) -> None:
        root, (first, last), is_whole = self._reading
        total = self._lines.total
        title = "JSON" if (first, last) == (1, total) else f"JSON in {line_range((first, last))}"
        if not is_whole:
            title += f", cut off or invalid in line {last}: figures are for the part before"
        page.put((TITLE,), f"[{title}; a line for each path]")
        for span in (last + is_whole, total), (1, first - 1):
            with page.within(_OTHER_TEXT_SHARE):
                quote_ends(page, *span, WIDTH)
        _summarise(page, wish, root, _show_record, partial(_write_samples, page, root))

    @cached_property
    def _reading(self) -> tuple[Node, Span, bool]:
        """The tree, the lines that it covers, and whether the JSON ends there properly."""
        stream, root = Stream(self._lines.data, self._start), Node((), [])
        first = stream.line
        try:
            _read(stream, root)
        except (ValueError, RecursionError):
            return root, (first, min(stream.line, self._lines.total)), False
        last = stream.line
        return root, (first, last), not stream.peek() or stream.line > last


class JsonLines:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        root, unread = self._reading
        page.put((TITLE,), f"[JSON Lines, {counted(root.count, 'record')}; a line for each path]")
        claim = f"not counted: {counted(unread.count, 'line')} without a valid JSON object"
        asides = [Finding("", unread.oddity(UNREADABLE, claim), partial(self._show, ()))]
        samples = partial(quote_ends, page, 1, self._lines.total, WIDTH)
        _summarise(page, wish, root, self._show, samples, asides * bool(unread.count))

    def _show(self, path: Path, row: Record | int, wanted: str, room: int) -> Shown:
        number = row if isinstance(row, int) else int(row.place)
        if isinstance(row, int) or len(self._lines[number]) <= WIDTH:
            return numbered(self._lines, number), [(number, number)]
        return f"{number}: {abridged(row.value, room, path, wanted)}", ()

    @cached_property
    def _reading(self) -> tuple[Node, SetAside]:
        root, unread = Node((), []), SetAside()
        for first, block in self._lines.blocks():
            records = []
            for number, line in enumerate(block.decode("utf-8", "replace").split("\n"), first):
                if line := line.strip():
                    try:
                        value, end = DECODER.raw_decode(line)
                    except (ValueError, RecursionError):
                        value, end = None, 0
                    if type(value) is dict and line[end:] in ("", ","):
                        records.append(Record((), number, value))
                    else:
                        unread.add(number, line)
            root.add([record.value for record in records], records)
        return root, unread


def _read(stream: Stream, root: Node) -> None:
    """A series of objects is read as an array of them, and a series of arrays as one."""
    try:
        first = stream.value()
    except ValueError:
        root.read(stream)
    else:
        if isinstance(first, dict) and stream.is_followed_by_collection():
            root.read_series(stream, first)
        else:
            root.add([first], None)
    while stream.is_followed_by_collection():
        root.read(stream)


def _summarise(
    page: Page,
    wish: Wish,
    root: Node,
    show: Callable[[Path, Any, str, int], Shown],
    write_samples: Callable[[], None],
    asides: Sequence[Finding] = (),
) -> None:
    fields, findings = [], list(asides)
    short = {node.path: text for node in root.walk() if (text := _in_full(node))}
    nodes = [x for x in root.walk() if not any(x.path[:n] in short for n in range(len(x.path)))]
    endings = Counter(_ending(node.path) for node in nodes)
    for node in nodes:
        name, ending = _name(node.path), _ending(node.path)
        if endings[ending] == 1 and len(name) - len(_name(ending)) > _LONG_PREFIX:
            name = "…" + _name(ending)[1:]
        if node.path in short:
            fields.append(Field(name, partial(_same, short[node.path]), len(node.path)))
        elif node.has_facts():
            is_late = node.is_exception() or node.is_constant()
            is_late &= not is_grave(" ".join(step[1:] for step in ending))
            depth = len(node.path) + len(nodes) * is_late
            fields.append(Field(name, node.describe, depth, node.is_dull()))
        findings += (Finding(name, oddity, partial(show, node.path)) for oddity in node.oddities())
    write_summary(page, wish, "record", fields, findings, write_samples)


def _in_full(node: Node) -> str:
    """A few small objects say more as they are than path by path. Empty for anything else."""
    values = [record.value for record in node.records]
    is_few = 1 < len(values) == node.count <= _FEW_SCALARS and node.path[-1] == ITEMS
    text = abridged(values, 2 * WIDTH) if is_few and isinstance(values[0], dict) else "…"
    return "" if "…" in text else text


def _same(text: str, _room: int) -> str:
    return text


def _ending(path: Path) -> Path:
    """From the name of the nearest collection on, whose own line gives the whole path."""
    inner = [at for at, step in enumerate(path[:-1]) if step in (ITEMS, MEMBERS)]
    return path[max(inner[-1] - 1, 0) :] if inner else path


def _name(path: Path) -> str:
    """As `jq` writes it."""
    return brief("." + "".join(path).removeprefix("."), WIDTH // 2)


def _show_record(path: Path, record: Record, wanted: str, room: int) -> Shown:
    *outer, step = record.path
    place = f"[{record.place}]" if step == ITEMS else f".{brief(str(record.place))}"
    if ITEMS in outer or MEMBERS in outer:  # an index would run on from one array to the next
        place = step if step == ITEMS else place
    text = abridged(record.value, room, path[len(record.path) :], wanted)
    return f"{_name((*outer, place))}: {text}", ()


def _write_samples(page: Page, root: Node) -> None:
    """The first records of each collection: all of them in brief, or else some at length."""
    nodes = [node for node in root.walk() if node.records and node.count > _FEW_RECORDS]
    nodes = [node for node in nodes if not _in_full(node)]
    nodes.sort(key=lambda node: node.count)  # a short one leaves its room to the longer
    for at, node in enumerate(nodes):
        name = _name(node.path)
        with page.within(1 / (len(nodes) - at)):
            if isinstance(node.records[0].value, dict | list) or node.path[-1] == MEMBERS:
                _write_records(page, (SAMPLES, at), node, f"[the first of {name}]\n")
            elif node.count > _FEW_SCALARS:
                items = [abridged(record.value, WIDTH) for record in node.records]
                text = listing(items, page.room - len(name) - _LEAST_RECORD // 2, node.count)
                page.put((SAMPLES, at), f"[the first of {name}] {text}")


def _write_records(page: Page, at: Position, node: Node, heading: str) -> None:
    for rank, record in enumerate(node.records):
        each = page.room // (node.count - rank) - len("".join(node.path)) - _PLACE_BYTES
        text, _ = _show_record(node.path, record, "", each if each >= _LEAST_RECORD else WIDTH)
        if not page.put((*at, rank), heading * (not rank) + text):
            break
