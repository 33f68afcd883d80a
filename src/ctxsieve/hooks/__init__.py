"""`ctxsieve hook PLATFORM EVENT [NAME=VALUE ...]` reads a host's JSON and prints our reply."""

import gc
import os
import sys


def main(argv: list[str]) -> int:
    """The status is always 0, because to a host any other may mean that the agent must stop."""
    gc.disable()  # Collecting during the imports would cost a short process more than it frees.
    try:
        from ctxsieve.hooks.dispatch import dispatch

        # `install` pins these settings, so that the hooks and the server share a store.
        os.environ.update(dict(pin.split("=", 1) for pin in argv[2:] if "=" in pin))
        dispatch(argv[0], argv[1].lower())
    except Exception as error:
        print(f"ctxsieve hook: {error!r}", file=sys.stderr, flush=True)
    os._exit(0)  # All is written, and taking the interpreter apart is a tenth of a hook's time.
