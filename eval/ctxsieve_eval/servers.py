"""Drives any MCP server over stdio, with so little of its own that timings are the server's."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, Self

from ctxsieve.base.settings import load_settings

EXECUTABLE = str(Path(sys.executable).with_name("ctxsieve"))

_UNTHROTTLED = {
    "CONTEXT_MODE_SEARCH_MAX_RESULTS_AFTER": "1000000",
    "CONTEXT_MODE_SEARCH_BLOCK_AFTER": "1000000",
}


class ToolResult(NamedTuple):
    text: str
    failed: bool


def scratch_environment(home: Path, *, throttle: bool = False) -> dict[str, str]:
    """An emptied environment under `home`, which shares only PATH and the cached models."""
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    settings = load_settings()
    return {
        "PATH": settings.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "LANG": "C.UTF-8",
        "CTXSIEVE_CACHE_DIR": str(settings.cache_dir),
    } | ({} if throttle else _UNTHROTTLED)


class McpServer:
    def __init__(self, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._ids = count(1)
        self._early: dict[int, dict[str, Any]] = {}
        self.notifications: list[dict[str, Any]] = []
        client = {"name": "ctxsieve-eval", "version": "1"}
        self.greeting = self.request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        self.notify("notifications/initialized")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.process.communicate(timeout=5)
        except (subprocess.TimeoutExpired, ValueError):
            self.process.kill()
            self.process.wait()

    def call(self, tool: str, **arguments: object) -> str:
        return self.result(tool, **arguments).text

    def result(self, tool: str, **arguments: object) -> ToolResult:
        reply = self.request("tools/call", name=tool, arguments=arguments)
        text = "".join(block.get("text", "") for block in reply["content"])
        return ToolResult(text, bool(reply.get("isError")))

    def request(self, method: str, **params: object) -> Any:
        return self.receive(self.send(method, **params))

    def send(self, method: str, **params: object) -> int:
        """Start a request, and return the id to `receive` it by."""
        id = next(self._ids)
        self._write({"id": id, "method": method, "params": params})
        return id

    def notify(self, method: str, **params: object) -> None:
        self._write({"method": method, "params": params})

    def receive(self, id: int) -> Any:
        assert self.process.stdout
        while id not in self._early:
            if not (line := self.process.stdout.readline()).endswith(b"\n"):
                raise ConnectionError("the server closed its output")
            message = json.loads(line)
            if "method" in message:
                self.notifications.append(message)
            else:
                self._early[message["id"]] = message
        message = self._early.pop(id)
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def has_answered(self, id: int) -> bool:
        """Whether the reply has arrived while another one was awaited."""
        return id in self._early

    def _write(self, message: dict[str, object]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
