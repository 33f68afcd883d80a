"""Says in a few KB what a large output says, with counts that are true of all of it.

Hooks import this package, so it needs only the standard library.
"""

from ctxsieve.digest.kind import Outcome
from ctxsieve.digest.output import WHOLE_BYTES, Digest, Output, asks_about_failures

__all__ = ["WHOLE_BYTES", "Digest", "Outcome", "Output", "asks_about_failures"]
