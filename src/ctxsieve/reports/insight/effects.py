"""What each digest saved or cost, once the calls that it made necessary are counted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ctxsieve.shell.invocations import invocations
from ctxsieve.shell.syntax import TooIntricate
from ctxsieve.store.ledger import Entry, output_id
from ctxsieve.store.runs import Sent
from ctxsieve.text.budget import size

_PREPARATIONS = ("cd", "echo", "export", "set", "source", ".")


class Effect(NamedTuple):
    sent: Sent
    follow_ups: list[int]
    """The size of each later reply about the same output."""

    @property
    def name(self) -> str:
        return self.sent.command or self.sent.label

    @property
    def saved(self) -> int:
        return self.sent.baseline - size(self.sent.reply) - sum(self.follow_ups)


class Habit(NamedTuple):
    """A command whose digests have needed follow-ups."""

    command: str
    runs: int
    followed_up: int
    saved: int
    host_cuts_it: bool


def effects(
    replies: Iterable[Sent], entries: Iterable[Entry], searches: Iterable[Mapping[str, Any]]
) -> list[Effect]:
    """The largest first, whether gain or loss."""
    later = defaultdict(list)
    for entry in entries:
        later[output_id(entry.source)].append(entry.returned)
    for search in searches:  # one that names its source is in the ledger already
        named = search.get("filter", {})
        if search.get("passages") and not (output_id(named.get("source", "")) or "labels" in named):
            later[output_id(search["passages"][0]["label"])].append(size(search["reply"]))
    later.pop("", None)
    found = (Effect(sent, later[output_id(sent.label)]) for sent in replies)
    return sorted(found, key=lambda effect: -abs(effect.saved))


def habits(all_effects: Iterable[Effect]) -> list[Habit]:
    """The costliest first."""
    by_command = defaultdict(list)
    for effect in all_effects:
        if effect.sent.command:
            by_command[_as_listed(effect.sent.command)].append(effect)
    found = (
        Habit(
            command,
            len(group),
            sum(bool(effect.follow_ups) for effect in group),
            sum(effect.saved for effect in group),
            any(effect.sent.stored > effect.sent.baseline for effect in group),
        )
        for command, group in by_command.items()
    )
    return sorted((habit for habit in found if habit.followed_up), key=lambda habit: habit.saved)


def _as_listed(script: str) -> str:
    """The script's first real command up to its first option, as `leave_alone` takes it."""
    with suppress(TooIntricate):
        for command in invocations(script):
            if (
                command.words
                and command.words[0] not in _PREPARATIONS
                and "=" not in command.words[0]
            ):
                return " ".join(command.words).partition(" -")[0]
    return script
