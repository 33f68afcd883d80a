"""Says in a few KB what a large output says, with counts that are true of all of it.

Hooks import this package, so it needs only the standard library.
"""

from ctxsieve.digest.causes import Cause
from ctxsieve.digest.output import Digest, Output, asks_about_failures
from ctxsieve.digest.reruns import Outcome

__all__ = ["Cause", "Digest", "Outcome", "Output", "asks_about_failures"]
