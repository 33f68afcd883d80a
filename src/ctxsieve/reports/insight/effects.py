"""Shares the ledger out among calls, so that each output carries the cost of its follow-ups."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from ctxsieve.base.budgets import READ_BYTES
from ctxsieve.reports.stats import Account, account
from ctxsieve.shell.patterns import is_listed
from ctxsieve.shell.purpose import parts_of
from ctxsieve.store.ledger import Charge, output_id
from ctxsieve.store.reading import Stored
from ctxsieve.store.runs import Sent

_NOT_SHELL = r"file:|execute:(?!shell)"  # These labels belong to scripts in other languages.
_INTERPRETER = r"python[\d.]*|node|ruby|perl|php|(ba|z)?sh"


class Output(NamedTuple):
    label: str
    command: str
    """It is the tool or the file, if no command made the output."""
    sent: Sent | None
    """There is none if the output came whole."""
    stored: Stored | None
    """There is none if the output has expired."""


class Effect(NamedTuple):
    """One call, which may be a batch of commands, with the later calls about its outputs."""

    outputs: list[Output]
    """It is empty if the call kept no output."""
    charges: list[Charge]
    """The first is the call's own, and the others are follow-ups."""

    @property
    def total(self) -> Account:
        return account(self.charges)

    @property
    def words(self) -> list[str]:
        """The program and its arguments, without a `cd` or the like before it."""
        if len(self.outputs) != 1 or re.match(_NOT_SHELL, self.outputs[0].label):
            return []
        parts = parts_of(self.outputs[0].command)
        programs = [part for part in parts if part.starts_program] or parts
        return programs[-1].stages[0] if programs else []


class Group(NamedTuple):
    name: str
    effects: list[Effect]
    total: Account


def effects(
    charges: Iterable[Charge], replies: Sequence[Sent], stored: Iterable[Stored]
) -> list[Effect]:
    """Put each charge in exactly one effect, oldest first."""
    texts = {each.label: each for each in stored}
    outputs = {
        output_id(label): Output(label, text.run.command if text.run else "", None, text)
        for label, text in texts.items()
    }
    for sent in replies:
        outputs[output_id(sent.label)] = Output(
            sent.label, sent.command, sent, texts.get(sent.label)
        )
    # An entry that release 0.2 wrote does not name its output, but their sizes agree.
    by_size = defaultdict(list)
    for sent in replies:
        by_size[sent.session, sent.stored, sent.baseline].append(output_id(sent.label))
    found: list[Effect] = []
    makers: dict[str, Effect] = {}
    for charge in charges:
        entry = charge.entry
        if entry.is_follow_up and entry.source in makers:
            makers[entry.source].charges.append(charge)
            continue
        alike = by_size[entry.session, entry.stored, entry.baseline]
        ids = entry.source.split() or ([alike.pop()] if alike else [])
        made = [id for id in ids if id in outputs and not entry.is_follow_up]
        found.append(Effect([outputs[id] for id in made], [charge]))
        makers |= dict.fromkeys(made, found[-1])
    return found


def by_command(all_effects: Iterable[Effect]) -> list[Group]:
    """Group calls by their command, or else by their tool, with the costliest first."""
    named = defaultdict(list)
    for effect in all_effects:
        tool = effect.charges[0].entry.tool
        named[_command_name(effect.words) or f"{tool} (no stored command)"].append(effect)
    groups = (
        Group(name, group, account([charge for each in group for charge in each.charges]))
        for name, group in named.items()
    )
    return sorted(groups, key=lambda group: group.total.saved)


def worth_leaving_alone(groups: Sequence[Group], listed: Sequence[str]) -> dict[str, int]:
    """Return new entries for `leave_alone`, each with the tokens that it would have saved."""
    commands = [(each, o.command) for g in groups for each in g.effects for o in each.outputs]
    found: dict[str, int] = {}
    for group in groups:
        # The words that all of its runs start with are the narrowest entry that covers them.
        entry = " ".join(os.path.commonprefix([each.words for each in group.effects]))  # noqa: RUF071
        is_new = "[masked:" not in entry and not is_listed(entry, [*listed, *found])
        if is_new and sum(map(_gain_if_whole, group.effects)) > 0:
            covered = (each for each, command in commands if is_listed(command, [entry]))
            if (gain := sum(map(_gain_if_whole, covered))) > 0:
                found[entry] = round(gain)
    return found


def _gain_if_whole(effect: Effect) -> float:
    """An output that would be cut even if it were left alone rules the advice out."""
    call = effect.charges[0].entry
    if len(effect.outputs) != 1 or not effect.outputs[0].sent or call.tool == "ctxsieve digest":
        return 0
    is_hook = call.tool.startswith("host ")
    if call.stored > (call.baseline if is_hook else READ_BYTES):
        return -math.inf
    whole = call._replace(returned=call.baseline if is_hook else call.stored)
    return Charge(whole, 0).saved - effect.total.saved


def _command_name(words: list[str]) -> str:
    """Name a program with its subcommand or script, as in `npm run test` or `python -m mypy`."""
    if words and re.fullmatch(_INTERPRETER, words[0]) and not "".join(words[1:2]).startswith("-"):
        return " ".join(words[:2])
    pairs = takewhile(
        lambda pair: "-m" in pair or pair[1].replace(":", "").isalpha(), pairwise(words[:4])
    )
    return " ".join([*words[:1], *(word for _, word in pairs)])
