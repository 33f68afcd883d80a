"""Decides whether an output is shown whole, or is stored and replaced by a digest.

Tools, hooks and the command line all come here, so this module imports nothing heavy.
"""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ctxsieve.base import budgets
from ctxsieve.base.errors import UserError
from ctxsieve.base.run import Run
from ctxsieve.base.settings import Settings
from ctxsieve.digest import Digest, Output, asks_about_failures
from ctxsieve.digest.severity import STEMS
from ctxsieve.shell.invocations import assigned
from ctxsieve.shell.patterns import is_listed
from ctxsieve.store import runs
from ctxsieve.store.workspace import Scope, Workspace
from ctxsieve.text.budget import clip, size
from ctxsieve.text.long import LongText
from ctxsieve.text.overview import overview
from ctxsieve.text.plain import from_string
from ctxsieve.text.secrets import MARK, MASKING_NOTE

_SILENCE = b"[no output]\n"
_SWITCH = "CTXSIEVE_CONDENSE"
_PASSAGES_SHARE = 0.6  # An intent's passages take at most this share of a reply.


class RawOutput(NamedTuple):
    """An output before it is condensed, with what is known of it."""

    text: bytes | LongText
    label: str
    run: Run | None = None
    status: str = ""
    """The reply opens with these words, such as "exit 1"."""
    failed: bool | None = None
    baseline: int = 0
    """The host's own tool would have shown this many bytes."""
    name: str = ""
    """This file name hints at the format."""
    stdout_bytes: int | None = None
    """Standard output ends at this offset, if `text` goes on with standard error."""
    requested: Sequence[tuple[int, int]] = ()
    """The reader asked to see these ranges of lines, so they are shown beside a digest."""
    title: str = ""
    """The insight page calls the output by this name if no command made it."""


class Condensed(NamedTuple):
    text: str
    output: Output | None
    """There is none for a text that is too long for a digest."""
    stored: int = 0
    is_digest: bool = False
    changes: str = ""
    """An output that comes whole may open with these words on how the last run differed."""
    is_compared: bool = False
    """Whether the reader has seen an earlier run of the same command."""


def condense(
    workspace: Workspace,
    raw: RawOutput,
    *,
    budget: int | None = None,
    room: int | None = None,
    intent: str | None = None,
    store: bool | None = None,
    follow_up: str = "",
    reader: str = "",
) -> Condensed:
    """Make the reply for an output.

    `budget` is the reader's own, so whatever fits in it comes whole. `room` is the most that the
    host will show. `store` is True to keep even a small output, and False if it is stored already.
    A run is compared with the last one only for a `reader` that has seen that one.
    """
    text, run, settings = raw.text, raw.run, workspace.settings
    follow_up = follow_up or f'the rest: ctx_read or ctx_search source "{raw.label}"'
    if isinstance(text, LongText):
        stored, problem = _deposit(workspace, raw)
        rest = "" if problem else follow_up.replace(" or ctx_search", "")
        summary = overview(text, STEMS, raw.status, rest, budget or settings.digest_bytes)
        return Condensed(problem + summary, None, stored, is_digest=True)
    if not budget and run and is_left_alone(settings, run.command):
        budget = budgets.READ_BYTES
    output = Output(text, failed=raw.failed, stdout_bytes=raw.stdout_bytes)
    last = runs.last_ending(workspace.project, workspace.session, run) if run else None
    is_rerun = bool(last and last.label)
    previous = last.outcomes.get(reader) if last else None

    # `spare` is what would be left of the reply if the output came whole.
    lead = f"{raw.status}\n" if raw.status else ""
    reserved = size(f"\n{MASKING_NOTE}") if MARK in text else 0
    spare = (budget or room or budgets.READ_BYTES) - size(lead) - reserved - len(text)
    is_whole = spare >= 0 and bool(budget or _is_whole(output, len(text), settings, room, is_rerun))

    # Even a short rerun is stored, or a search would answer from the run before it.
    stored, problem = 0, ""
    is_worth_storing = not is_whole or len(text) > budgets.WHOLE_BYTES or MARK in text
    if is_rerun or (text.strip() and (is_worth_storing if store is None else store)):
        stored, problem = _deposit(workspace, raw)
    if run and (last or raw.failed or (stored and is_worth_storing)):
        # An unknown reader may be any of the others, so none of them can be compared with again.
        outcomes = {**(last.outcomes if last else {}), reader: output.outcome()} if reader else {}
        ending = runs.Ending(raw.label if stored else "", outcomes)
        runs.keep_ending(workspace.project, workspace.session, run, ending)

    result = Condensed("", output, stored, is_compared=previous is not None)
    if not is_whole:  # Write a digest, and use it unless it saves too little.
        most = min(budget or _digest_bytes(output, settings), room or budgets.READ_BYTES)
        before, after, shown = _requested(text, raw.requested, (room or most) - most // 2)
        most = min(most, (room or most) - size(before + after)) - size(problem) - reserved
        way_on = "" if problem else follow_up
        write = partial(output.digest, follow_up=way_on, status=raw.status, previous=previous)
        found = Digest("", [])
        # A search for failures would bring up passing tests, which the digest knows to leave out.
        if intent and not problem and not (asks_about_failures(intent) and output.is_failed_run):
            left = most - size(write(budget=most, essentials=True).text)
            found = _passages(workspace, intent, raw.label, min(left, int(most * _PASSAGES_SHARE)))
        shown += found.lines
        digest = write(budget=most - size(found.text), shown=shown)
        joined = problem + before + digest.text + found.text + after
        reply = Digest(joined, sorted([*digest.lines, *shown]))
        if spare < 0 or len(text) - size(reply.text) >= budgets.LEAST_SAVING_BYTES:
            if not problem:
                _keep_reply(workspace, raw, reply)
            return result._replace(text=reply.text, is_digest=True)

    # The reader has seen only a digest of the earlier run, so it cannot compare the two itself.
    changes = output.changes_since(previous) if previous and is_rerun else ""
    changes = changes if size(changes) <= spare else ""
    return result._replace(text=problem + lead + changes + text.decode(), changes=changes)


def is_left_alone(settings: Settings, command: str) -> bool:
    """Whether the user or the agent wants all that this command, or MCP tool, prints."""
    is_off = (assigned(command, _SWITCH) or "").lower() in ("off", "0", "false")
    return is_off or is_listed(command, settings.leave_alone)


def try_search(workspace: Workspace, query: str, scope: Scope, budget: int) -> Digest:
    """Search what a program has printed. A search that fails must not cost its output."""
    from ctxsieve.store.answers import ask  # Hooks never search.
    from ctxsieve_retrieval import StoreError

    try:
        page = ask(workspace, query, scope, budget)
    except (UserError, StoreError, OSError) as error:
        return Digest(clip(f"Not searched: {error}", budget), [])
    return Digest(page.text, list(page.line_ranges))


def _is_whole(
    output: Output, total: int, settings: Settings, room: int | None, is_rerun: bool
) -> bool:
    """Decide whether an output that would fit is shown whole, when the reader named no budget."""
    if is_rerun and total > budgets.LEAST_SAVING_BYTES and output.is_passed_run:
        return False
    if total <= max(budgets.WHOLE_BYTES, settings.digest_bytes):
        return True
    # Source, help and listings were printed to be read, and so were data and logs of this size.
    if output.kind == "text" and room:
        return True
    return output.kind != "run" and total <= budgets.LOG_DIGESTS * settings.digest_bytes


def _digest_bytes(output: Output, settings: Settings) -> int:
    return settings.digest_bytes * (budgets.LOG_DIGESTS if output.kind == "log" else 1)


def _requested(
    text: bytes, spans: Sequence[tuple[int, int]], room: int
) -> tuple[str, str, list[tuple[int, int]]]:
    """Give the requested text that goes before and after the digest, and its lines."""
    lines = text.removesuffix(b"\n").split(b"\n") if spans else []
    before, after, shown = b"", b"", []
    for first, last in spans:
        quote = b"".join(line + b"\n" for line in lines[first - 1 : last])
        quote = quote[: quote.rfind(b"\n", 0, room - len(before + after)) + 1]
        if not quote:
            continue
        shown.append((first, first + quote.count(b"\n") - 1))
        if last == len(lines):
            after = b"\n" + quote
        else:
            before += quote
    return before.decode(), after.decode(), shown


def _passages(workspace: Workspace, intent: str, label: str, budget: int) -> Digest:
    if not intent.strip() or budget < budgets.MIN_BUDGET // 2:
        return Digest("", [])
    found = try_search(workspace, intent, Scope(labels=(label,)), budget - len("\n"))
    return found._replace(text=f"\n{found.text}")


def _deposit(workspace: Workspace, raw: RawOutput) -> tuple[int, str]:
    """Store the output. Return the number of bytes stored, or a line that says why none were."""
    is_silent = isinstance(raw.text, bytes) and not raw.text.strip()
    text = _SILENCE if is_silent else raw.text
    try:
        workspace.deposit(raw.label, text, raw.name, raw.run)
    except OSError as error:
        return 0, f"[Not stored: {error.strerror}]\n"
    return len(text), ""


def _keep_reply(workspace: Workspace, raw: RawOutput, reply: Digest) -> None:
    sent = runs.Sent(
        raw.label,
        workspace.session,
        time.time(),
        raw.run.command if raw.run else raw.title,
        raw.status,
        from_string(reply.text).decode(),  # It may repeat the intent, which is not masked yet.
        reply.lines,
        len(raw.text),
        raw.baseline,
    )
    runs.keep_reply(workspace.project, sent)
