"""Runs code in processes of its own, and ends them."""

from ctxsieve.execution.jobs import Jobs
from ctxsieve.execution.languages import runtimes

__all__ = ["Jobs", "runtimes"]
