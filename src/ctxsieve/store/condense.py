"""The one choice between showing an output whole and storing it behind a digest.

Tools, hooks and the command line all come here, so this module imports nothing heavy.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from ctxsieve.base.project import Project
from ctxsieve.base.run import Run
from ctxsieve.base.settings import MIN_BUDGET, Settings
from ctxsieve.digest import WHOLE_BYTES, Digest, Output, asks_about_failures
from ctxsieve.store import runs
from ctxsieve.text.budget import size
from ctxsieve.text.plain import from_string
from ctxsieve.text.secrets import MARK, MASKING_NOTE, masking_note

_SILENCE = b"[no output]\n"
_SWITCH = "CTXSIEVE_CONDENSE"
_LEFT_ALONE_BYTES = 40_000  # hosts cut a larger reply
_PASSED_RERUN_BYTES = 1200  # about what its digest takes at most
_PASSAGES_SHARE = 0.6  # the most that an intent's passages take of a reply


class Keeper(Protocol):
    """Whoever stores the output: a workspace, or a hook."""

    @property
    def settings(self) -> Settings: ...
    @property
    def project(self) -> Project: ...
    @property
    def session(self) -> str: ...
    def deposit(self, label: str, text: bytes, name: str = "", run: Run | None = None) -> None: ...


class Produced(NamedTuple):
    """An output, with what is known of it."""

    text: bytes
    label: str
    run: Run | None = None
    status: str = ""
    """Opens the reply, as in "exit 1"."""
    failed: bool | None = None
    baseline: int = 0
    """The bytes that the host's own tool would have shown."""
    name: str = ""
    """A file name that hints at the format."""
    stdout_bytes: int | None = None
    """Where standard output ends, if `text` goes on with standard error."""


class Intent(NamedTuple):
    """What the reader is looking for."""

    words: str
    passages: Callable[[str, int], Digest]
    """Searches the output with a label, within a budget."""


class Condensed(NamedTuple):
    text: str
    stored: int = 0
    is_digest: bool = False
    """Whether the reply says less or more than the output. A hook replaces nothing otherwise."""


def condense(
    keeper: Keeper,
    produced: Produced,
    *,
    budget: int | None = None,
    room: int | None = None,
    intent: Intent | None = None,
    store: bool | None = None,
    follow_up: str = "",
) -> Condensed:
    """The reply for an output.

    A `budget` is the reader's own: whatever fits in it is whole. `room` only caps a digest.
    `store` is True to keep even a small output, and False if it is stored already.
    """
    text, label = produced.text, produced.label
    if not budget and produced.run and is_left_alone(keeper.settings, produced.run.command):
        budget = _LEFT_ALONE_BYTES
    output = Output(text, failed=produced.failed, stdout_bytes=produced.stdout_bytes)
    lead = f"{produced.status}\n" if produced.status else ""
    reserved = size(f"\n{MASKING_NOTE}") if MARK in text else 0
    room_for_whole = budget and budget - size(lead) - reserved
    run = produced.run
    last = run and runs.last_ending(keeper.project, keeper.session, run)
    previous = last.outcome if last else None
    was_stored = bool(last and last.label)
    is_whole = _is_whole(output, len(text), room_for_whole, keeper.settings, was_stored=was_stored)
    stored, problem = 0, ""
    if was_stored:  # however little it printed, or search would answer from the run before
        stored, problem = _deposit(
            keeper, produced._replace(text=text if text.strip() else _SILENCE)
        )
    elif text.strip() and (not is_whole or len(text) > WHOLE_BYTES if store is None else store):
        stored, problem = _deposit(keeper, produced)
    # A short success is what most commands are, and leaves nothing to compare with.
    if run and (stored or last or produced.failed):
        ending = runs.Ending(label if stored else "", output.outcome_after(previous))
        runs.keep_ending(keeper.project, keeper.session, run, ending)
    if is_whole:
        # The reader has seen only a digest of an earlier run, and cannot compare the two itself.
        changes = output.changes_since(previous) if previous and was_stored else ""
        changes *= room_for_whole is None or len(text) + size(changes) <= room_for_whole
        return Condensed(noted(problem + lead + changes + text.decode()), stored, bool(changes))

    budget = budget or keeper.settings.digest_bytes
    budget = min(budget, room or budget) - size(problem) - reserved
    follow_up = "" if problem else follow_up or f'the rest: ctx_read or ctx_search source "{label}"'

    def write(
        budget: int, shown: Sequence[tuple[int, int]] = (), essentials: bool = False
    ) -> Digest:
        return output.digest(
            budget=budget,
            follow_up=follow_up,
            status=produced.status,
            shown=shown,
            previous=previous,
            essentials=essentials,
        )

    if problem:
        return Condensed(noted(problem + write(budget).text))
    found = Digest("", [])
    # A search for failures would bring up passing tests, which the digest knows to leave out.
    if intent and not (asks_about_failures(intent.words) and output.is_failed_run):
        spare = budget - size(write(budget, essentials=True).text) - len("\n")
        if spare >= MIN_BUDGET // 2:
            found = intent.passages(label, min(spare, int(budget * _PASSAGES_SHARE)))
    passages = f"\n{found.text}" if found.text else ""
    digest = write(budget - size(passages), found.lines)
    lines = sorted([*digest.lines, *found.lines])
    reply = digest._replace(text=noted(digest.text + passages), lines=lines)
    _keep_reply(keeper, produced, reply)
    return Condensed(reply.text, stored, is_digest=True)


def is_left_alone(settings: Settings, command: str) -> bool:
    """Whether the user or the agent wants all that this command, or MCP tool, prints."""
    if not (settings.leave_alone or _SWITCH in command):
        return False
    from ctxsieve.shell.invocations import assigned
    from ctxsieve.shell.patterns import is_listed

    is_off = (assigned(command, _SWITCH) or "").lower() in ("off", "0", "false")
    return is_off or is_listed(command, settings.leave_alone)


def noted(reply: str) -> str:
    """With a last line that explains the masks, if it shows any."""
    note = masking_note(reply)
    return reply if note in reply else reply.removesuffix("\n") + f"\n{note}"


def _is_whole(
    output: Output, total: int, budget: int | None, settings: Settings, *, was_stored: bool
) -> bool:
    """A short rerun that fails is whole, since its reports are what the reader needs next."""
    if budget is not None:
        return total <= budget
    if was_stored and total > _PASSED_RERUN_BYTES and output.is_passed_run:
        return False
    return total <= max(WHOLE_BYTES, settings.digest_bytes) or total <= output.whole_bytes


def _deposit(keeper: Keeper, produced: Produced) -> tuple[int, str]:
    """The bytes stored, or else a line that says why none were."""
    try:
        keeper.deposit(produced.label, produced.text, produced.name, produced.run)
    except OSError as error:
        return 0, f"[Not stored: {error.strerror}]\n"
    return len(produced.text), ""


def _keep_reply(keeper: Keeper, produced: Produced, reply: Digest) -> None:
    sent = runs.Sent(
        produced.label,
        keeper.session,
        time.time(),
        produced.run.command if produced.run else "",
        produced.status,
        from_string(reply.text).decode(),  # it may repeat the intent, which nothing has masked yet
        reply.lines,
        len(produced.text),
        produced.baseline,
        reply.lifted,
    )
    with suppress(OSError):  # a full disk costs a line of the insight page, not the reply
        runs.keep_reply(keeper.project, sent)
