"""Runs code in processes of its own, and ends them. This isolates processes, not the system."""

from ctxsieve.execution.jobs import Jobs
from ctxsieve.execution.languages import runtimes

__all__ = ["Jobs", "runtimes"]
