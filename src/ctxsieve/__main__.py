"""The `ctxsieve` executable."""

import atexit
import os
import sys


def main() -> int:
    # A hook runs on every tool call of the agent, so it does not pay for the argument parser.
    if sys.argv[1:2] == ["hook"]:
        from ctxsieve.hooks import main as run_hook

        return run_hook(sys.argv[2:])

    status = None

    @atexit.register  # first, so that it runs last
    def leave() -> None:
        """Taking the interpreter apart is a tenth of a search's time."""
        if status is not None:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)

    from ctxsieve.cli import main as run_command

    status = run_command(sys.argv[1:])
    return status


if __name__ == "__main__":
    sys.exit(main())
