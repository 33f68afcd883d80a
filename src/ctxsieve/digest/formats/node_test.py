"""The spec reporter of Node's own test runner."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import blocks, find, javascript_failure, text, total

_TALLY = r"ℹ tests \d+$"
_COUNT = r"ℹ (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) "
_ROUTINE = rf" *[▶✔✖﹣] |{_COUNT}"


def read(lines: list[str]) -> Iterator[Report]:
    start = 0
    for after, _ in blocks(_TALLY, lines):
        counts = find(r"ℹ (?:tests|pass|fail|cancelled|skipped) [1-9]", lines, after[:8])
        tally = [found.string for _, found in counts]
        problems, stop = [], after[:8].stop
        for block, title in blocks(r"test at (.+?)(?::\d+)*$", lines, after, end=r"[^\s✖]"):
            name, *body = text(lines, block[1:]) or [""]
            name = re.sub(r"^✖ | \([\d.]+ms\)$", "", name)
            problems.append(javascript_failure(block, f"{title[1]} › {name}", body))
            stop = block.stop
        # Older versions also print each error where its test is listed.
        inline = blocks(" *✖ ", lines, range(start, after.start), end=r"\S| *[▶✔]")
        yield Report(
            range(start, stop),
            problems,
            expected=total(r"(?:fail|cancelled) (\d+)", " ".join(tally)),
            tally=tally,
            passed=total(r"pass (\d+)", " ".join(tally)),
            explained=[at for block, _ in inline for at in block],
        )
        start = stop


FORMAT = Format("node:test", ("ℹ tests ",), read, _ROUTINE)
