"""What a job has come to, in the form that the store takes."""

from typing import NamedTuple

from ctxsieve.base.settings import Settings
from ctxsieve.execution.job import Job
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.store.condense import Produced


class JobResult(NamedTuple):
    produced: Produced
    note: str
    """A line to end the reply with, if the sandbox may be why the job failed."""


def result_of(job: Job, label: str, settings: Settings, *, over: bool = True) -> JobResult:
    """Blocking. A job that is not `over` gets a status that tells how to follow and stop it."""
    if over:
        text, stdout_bytes = job.output.text()
        status = job.status
    else:
        (text, final_lines), stdout_bytes = job.output.so_far(), None
        status = _handle(job, label, next_line=final_lines + 1)
    baseline = shown_by_host(job.output.size, failed=job.failed, platform=settings.platform)
    # A run that goes on has no outcome yet for the next one to be compared with.
    run = job.run if job.exit_code is not None else None
    produced = Produced(text, label, run, status, job.failed, baseline, stdout_bytes=stdout_bytes)
    return JobResult(produced, job.sandbox_note(text))


def _handle(job: Job, label: str, next_line: int) -> str:
    status = job.status + ("" if job.exit_code is None else "; a child is still running")
    reading = f'(use start={next_line}; waitFor awaits a pattern): ctx_read source "{label}"'
    return f"{status}. Later output {reading}. Stop: {job.stop_command}"
