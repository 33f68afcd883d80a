"""The `ctxsieve` executable."""

import gc
import sys


def main() -> int:
    # A hook runs on every tool call of the agent, so it does not pay for the argument parser.
    if sys.argv[1:2] == ["hook"]:
        from ctxsieve.hooks import main as run_hook

        return run_hook(sys.argv[2:])

    from ctxsieve.cli import main as run_command

    status = run_command(sys.argv[1:])
    gc.freeze()  # spares the collection at exit
    return status


if __name__ == "__main__":
    sys.exit(main())
