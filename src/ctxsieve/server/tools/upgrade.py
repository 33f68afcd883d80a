"""ctx_upgrade: the command that upgrades this copy. The host's own shell is to run it."""

import shlex
import sys

from ctxsieve.server.tool import Call, Params, Reply, Tool


async def run(call: Call, _: Params) -> Reply:
    from ctxsieve.install.upgrade import upgrade_commands

    origin = upgrade_commands()[0][-1]
    command = shlex.join([sys.executable, "-m", "ctxsieve", "upgrade"])
    return Reply(
        f"{command}\nRun this in a shell. It reinstalls ctxsieve from {origin} and refreshes the"
        " hooks. Then ask the user to restart the session."
    )


TOOL = Tool("ctx_upgrade", "Give the command that upgrades ctxsieve.", Params, run, read_only=True)
