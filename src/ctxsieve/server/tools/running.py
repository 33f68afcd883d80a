"""What the tools that run code or fetch pages share: parameters and replies."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from ctxsieve.base.budgets import MIN_BUDGET, WHOLE_BYTES
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.job import Job
from ctxsieve.execution.languages import LANGUAGES, Language
from ctxsieve.execution.sandbox.hosts import profile_for
from ctxsieve.execution.scripts import Script, working_directory
from ctxsieve.hosts.records import host_named
from ctxsieve.policy.rules import load_rules
from ctxsieve.server.tool import Call, Reply, as_list
from ctxsieve.store import inbox
from ctxsieve.store.condense import condense
from ctxsieve.text import plain
from ctxsieve.text.budget import clip, size
from ctxsieve.text.long import LongText

MAX_CODE_CHARACTERS = 1_000_000
MAX_TIMEOUT_MS = 2**31

_LABEL_CHARACTERS = 60


def _without_nul(path: str) -> str:
    if "\0" in path:
        raise ValueError("a path cannot hold a NUL character")
    return path


LanguageName = Annotated[str, Field(json_schema_extra={"enum": [*LANGUAGES]})]
Code = Annotated[str, Field(max_length=MAX_CODE_CHARACTERS)]
PathName = Annotated[str, AfterValidator(_without_nul)]
Timeout = Annotated[float | None, Field(ge=0, le=MAX_TIMEOUT_MS, description="ms")]


def records(key: str) -> BeforeValidator:
    """Accept a list of objects or a single one, and a string in place of `{key: string}`."""

    def as_records(value: object) -> object:
        items = [value] if isinstance(value, dict) else as_list(value)
        if not isinstance(items, list):
            return items
        return [{key: item} if isinstance(item, str) else item for item in items]

    return BeforeValidator(as_records)


def share(budget: int, parts: int) -> int:
    return max(MIN_BUDGET, budget // parts - len("\n\n"))


def combined(replies: Sequence[Reply], *more: str) -> Reply:
    """Join the replies for a list of tasks. The result is an error only if none of them worked."""
    texts = (*(reply.text for reply in replies), *more)
    return Reply(
        "\n\n".join(each.rstrip("\n") for each in texts),
        failed=all(reply.failed for reply in replies),
        stored=sum(reply.stored for reply in replies),
        baseline=sum(reply.baseline for reply in replies),
        source="\n".join(reply.source for reply in replies),
    )


def time_limit(settings: Settings, timeout: float | None) -> float | None:
    """Return seconds. Where the host cannot cancel a call, every call has a limit."""
    if not timeout and not host_named(settings.platform).can_cancel:
        timeout = settings.agy_exec_timeout_ms
    return timeout / 1000 if timeout else None


async def checked_scripts(
    call: Call,
    language: Language,
    codes: Sequence[str],
    folder: str | None,
    subject: Path | bytes | LongText | None = None,
) -> list[Script]:
    """Make a script of each code, or refuse all if the rules deny one."""
    settings, project = call.workspace.settings, call.workspace.project
    cwd, rules = working_directory(project, folder), load_rules(settings, project)
    for code in codes if rules.restricts_code else ():
        await asyncio.to_thread(rules.check_code, language.name, code, cwd)  # Globs can be slow.
    profile = profile_for(settings, project)
    return [Script(language, code, cwd, profile, subject) for code in codes]


def new_label(project: Project, kind: str, name: str, *, failed: bool = False) -> str:
    name = " ".join(plain.as_name(f"{name}:error" if failed else name).split())
    return inbox.new_label(f"{kind}:{name[-_LABEL_CHARACTERS:]}", project.inbox)


async def report(
    call: Call,
    job: Job,
    label: str,
    intent: str | None,
    budget: int | None,
    *,
    store: bool = False,
) -> Reply:
    """Reply with the job's status and output. With `store`, even short output is kept."""
    if not (over := job.closed.done()):
        job.output.interleave()

    def reply() -> Reply:
        workspace = call.workspace
        raw = job.raw_output(label, workspace.settings.platform, over=over)
        note = job.sandbox_note(raw.text)
        if size(note) > (most := (budget or workspace.settings.digest_bytes) // 3):
            note = clip(note, most - size("…]")) + "…]"
        shown = condense(
            workspace,
            raw,
            intent=intent,
            budget=budget and budget - size(note),
            store=store or None,
            reader=call.reader,
        )
        text = f"{shown.text.rstrip()}\n{note}" if note else shown.text
        return Reply(text, bool(raw.failed), shown.stored, raw.baseline, label)

    # A hop to a thread would be a fifth of the time of a trivial call.
    trivial = job.output.size <= WHOLE_BYTES and not budget
    try:
        return reply() if trivial else await asyncio.to_thread(reply)
    finally:
        if not over:
            call.jobs.background.follow(call.workspace, label, job)
