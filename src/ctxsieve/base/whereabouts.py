"""The former name of `callers`, until the server has moved."""

from ctxsieve.base.callers import Caller as Whereabouts
from ctxsieve.base.callers import of_call, read, sweep, take

__all__ = ["Whereabouts", "of_call", "read", "sweep", "take"]
