"""How each host spells a finished tool call and a hook's reply."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ctxsieve.base.private import write_atomically
from ctxsieve.hosts.baseline import CLAUDE_WHOLE_BYTES, shown_by_host
from ctxsieve.hosts.wire import HookReply, Json, ToolUse, arguments_of, first, parsed, text_of
from ctxsieve.text.budget import size


class Dialect:
    """The envelope that Claude Code began and others took up. It cannot replace a result."""

    replacing = ""
    """Any hook that replaces results has this pattern somewhere in its source."""
    summary_line = b""
    """If the host announces no compaction, this pattern finds one in its transcript."""

    def read_call(self, payload: Json) -> ToolUse:
        tool, error = payload["tool_name"], text_of(first(payload, "error", "error_message"))
        output = error or text_of(first(payload, "tool_response", "tool_output"))
        is_mcp = tool.startswith(("mcp_", "MCP:", "@"))
        arguments = arguments_of(payload.get("tool_input"))
        return ToolUse(tool, arguments, output, failed=bool(error) or None, is_mcp=is_mcp)

    def write(self, event: str, payload: Json, reply: HookReply) -> Json | str:
        return _envelope(event, reply)

    def is_foreign(self, payload: Json, environ: Mapping[str, str]) -> bool:
        """Whether the call is not for us, as when another host runs this host's hooks."""
        return False


class PlainText(Dialect):
    """Kimi and Kiro give the model whatever the hook prints."""

    def write(self, event: str, payload: Json, reply: HookReply) -> str:
        return reply.context


class Claude(Dialect):
    """No hook can replace a failure here. That is left to the exit trap."""

    replacing = "(?i)updated_?(MCP_?)?Tool_?Output"
    _WHOLE_MCP_CHARS = 50_000
    _PREVIEW_CHARS = 2000
    _PREVIEW_FRAME_BYTES = 110  # The words around a preview take this much, besides the path.

    def read_call(self, payload: Json) -> ToolUse:
        call, response = super().read_call(payload), payload.get("tool_response")
        if call.is_mcp and not call.failed and _is_all_text(response):
            return self._read_mcp(call, payload)
        if call.failed or not isinstance(response, dict):
            return call
        if call.tool == "TaskCreate":
            return call._replace(arguments=call.arguments | {"taskId": response["task"]["id"]})
        if call.tool == "AskUserQuestion":
            return call._replace(output="; ".join(map(" ".join, response["answers"].items())))
        if call.tool not in ("Bash", "PowerShell") or response.get("isImage"):
            return call
        if response.get("backgroundTaskId") or response.get("interrupted"):
            return call._replace(status="unfinished")
        call = call._replace(shown=size(call.output), room=CLAUDE_WHOLE_BYTES)
        if path := response.get("persistedOutputPath"):
            return call._replace(saved=Path(path), shown=self._preview_bytes(call.output, path))
        return call

    def write(self, event: str, payload: Json, reply: HookReply) -> Json:
        response = payload.get("tool_response")
        output: Json | str = reply.replacement
        if output and isinstance(response, dict):
            # The host ignores any other shape, and cuts to a preview while the file is still named.
            kept = {key: value for key, value in response.items() if "persistedOutput" not in key}
            output = kept | {"stdout": reply.replacement}
        return _envelope(
            event, reply, updatedToolOutput=output, permissionDecision=reply.permission
        )

    def is_foreign(self, payload: Json, environ: Mapping[str, str]) -> bool:
        """Cursor, VS Code and Copilot CLI run the hooks in Claude Code's settings too."""
        # The Copilots add a timestamp. Should Claude Code ever do so, it still names its session.
        is_copilot = "timestamp" in payload and "CLAUDE_CODE_SESSION_ID" not in environ
        return is_copilot or "cursor_version" in payload

    def _read_mcp(self, call: ToolUse, payload: Json) -> ToolUse:
        results = Path(payload.get("transcript_path") or "none").with_suffix("") / "tool-results"
        if len(call.output) > self._WHOLE_MCP_CHARS:
            return call._replace(shown=self._preview_bytes(call.output, str(results)))
        # Any server could imitate this notice, so it may only name a file of this session's.
        notice = rf"(?s)Error: result \(.*?saved to {re.escape(str(results))}.([\w-]+\.\w+)"
        named = re.match(notice, call.output)
        return call._replace(saved=results / named[1] if named else None, shown=size(call.output))

    def _preview_bytes(self, output: str, path: str) -> int:
        """Measure what the host shows of an `output` that it has saved at `path`."""
        head = output[: self._PREVIEW_CHARS]
        last_break = head.rfind("\n")
        shown = head[:last_break] if last_break > self._PREVIEW_CHARS // 2 else head
        return size(shown) + size(path) + self._PREVIEW_FRAME_BYTES


class Codex(Dialect):
    """A shell result comes already cut and without its exit code, so it is left as it is."""

    replacing = r"stopReason|\bblock\b"
    _SHOWN_MCP_BYTES = 48_000

    def read_call(self, payload: Json) -> ToolUse:
        call, response = super().read_call(payload), payload.get("tool_response")
        if not (call.is_mcp and isinstance(response, dict)):
            return call
        call = call._replace(failed=bool(response.get("isError")))
        # In code mode a script makes the call, and gets the result whatever a hook says.
        from_script = payload.get("tool_use_id", "").startswith("exec-")
        if call.failed or from_script or not _is_all_text(response["content"]):
            return call
        return call._replace(shown=min(size(call.output), self._SHOWN_MCP_BYTES))

    def write(self, event: str, payload: Json, reply: HookReply) -> Json:
        stop = {"continue": False, "stopReason": reply.replacement} if reply.replacement else {}
        return stop | _envelope(event, reply)


class Gemini(Dialect):
    """A result is replaced by having the host read a file in its place."""

    replacing = r"tailToolCallRequest|\b(deny|block)\b"
    # PreCompress is no use: it comes before every turn, whether or not anything is compressed.
    summary_line = rb'.{0,200}"type":"user","content":\[\{"text":.*<state_snapshot>'
    _OPEN, _CLOSE = "<untrusted_context>\n", "\n</untrusted_context>"
    _ENDING = r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)*\Z"

    def read_call(self, payload: Json) -> ToolUse:
        call, response = super().read_call(payload), payload["tool_response"]
        if response.get("error"):
            return call._replace(output=text_of(response["error"]), failed=True)
        output, status = call.output, ""
        if output.startswith("<untrusted_context"):
            output = output.partition("\n")[2].removesuffix(self._CLOSE)
        if call.tool == "run_shell_command":
            ending = re.findall(self._ENDING, output[-2000:])[0]
            output = output.removesuffix(ending).removeprefix("Output: ")
            status = "; ".join(line for line in ending.split("\n")[1:] if "PGID" not in line)
        is_replaceable = _is_all_text(response.get("llmContent")) and payload.get("transcript_path")
        return call._replace(
            output=output,
            failed="Exit Code" in status or "Signal" in status,
            status=status,
            exit_code=int(code[1]) if (code := re.search(r"Exit Code: (\d+)", status)) else None,
            shown=shown_by_host(size(output), platform="gemini-cli") if is_replaceable else 0,
        )

    def write(self, event: str, payload: Json, reply: HookReply) -> Json:
        if not reply.replacement:
            return _envelope(event, reply)
        # Denying the result would show the digest too, but as an error and as trusted text. The
        # host reads its own folder of outputs without asking, and clears it with the session.
        outputs = Path(payload["transcript_path"]).parents[1] / "tool-outputs"
        file = outputs / f"session-{payload['session_id']}" / f"digest-{os.urandom(4).hex()}.txt"
        inert = reply.replacement.replace("</untrusted_context", "&lt;/untrusted_context")
        write_atomically(file, f"{self._OPEN}{inert}{self._CLOSE}".encode())
        tail_call = {"name": "read_file", "args": {"file_path": str(file)}}
        return _envelope(event, reply, tailToolCallRequest=tail_call)

    def is_foreign(self, payload: Json, environ: Mapping[str, str]) -> bool:
        return bool(payload.get("original_request_name"))  # This is our own tail call.


class Cursor(Dialect):
    """Only the results of MCP tools can be replaced."""

    replacing = "updated_mcp_tool_output"

    def read_call(self, payload: Json) -> ToolUse:
        call, result = super().read_call(payload), parsed(payload.get("tool_output"))
        if call.failed or not isinstance(result, dict):
            return call
        output, code = text_of(result), result.get("exitCode")
        failed = bool(code or result.get("isError"))
        is_replaceable = call.is_mcp and not failed and _is_all_text(result.get("content"))
        shown = size(output) if is_replaceable else 0
        return call._replace(output=output, failed=failed, exit_code=code, shown=shown)

    def write(self, event: str, payload: Json, reply: HookReply) -> Json:
        result = reply.replacement and {"content": [{"type": "text", "text": reply.replacement}]}
        fields = _given(additional_context=reply.context, updated_mcp_tool_output=result)
        return {"continue": True, **fields} if event == "beforeSubmitPrompt" else fields


class Copilot(Dialect):
    """This is Copilot's CLI. VS Code and JetBrains IDEs run the same files of hooks."""

    replacing = "modifiedResult"
    _SAVED = r"Output too large to read at .*?\. Saved to: (.*\d-copilot-tool-output-[\w-]+\.txt)"
    _EXIT = r"\n+<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\Z"

    def read_call(self, payload: Json) -> ToolUse:
        tool = payload["toolName"]
        # Built-in tools have underscores in their names, and a server's are named server-tool.
        call = ToolUse(tool, arguments_of(payload.get("toolArgs")), is_mcp="-" in tool)
        if payload.get("error"):
            return call._replace(output=payload["error"], failed=True)
        output = payload["toolResult"]["textResultForLlm"]
        saved = re.match(self._SAVED, output)
        call = call._replace(output=output, saved=Path(saved[1]) if saved else None)
        if ended := re.search(self._EXIT, output[-100:]):
            output, code = output.removesuffix(ended[0]), int(ended[1])
            call = call._replace(failed=code != 0, status=f"exit {code}", exit_code=code)
            return call._replace(output=output, shown=size(output))
        if call.is_mcp and not payload["toolResult"].get("binaryResultsForLlm"):
            return call._replace(shown=size(output))
        return call._replace(status="unfinished" if tool in ("bash", "powershell") else "")

    def write(self, event: str, payload: Json, reply: HookReply) -> Json:
        text = reply.replacement
        result = text and {"resultType": "success", "textResultForLlm": text}
        return _given(additionalContext=reply.context, modifiedResult=result)

    def is_foreign(self, payload: Json, environ: Mapping[str, str]) -> bool:
        """These fields are VS Code's."""
        return "hookEventName" in payload or (
            "session_id" in payload and "sessionId" not in payload
        )


class JetBrains(Copilot):
    """It has the payloads of Copilot's CLI, but no reply reaches the model."""

    def is_foreign(self, payload: Json, environ: Mapping[str, str]) -> bool:
        return "COPILOT_CLI" in environ or super().is_foreign(payload, environ)


class VSCode(Dialect):
    def is_foreign(self, payload: Json, environ: Mapping[str, str]) -> bool:
        """An editor that was opened from the CLI inherits its variable, but names a transcript."""
        return "COPILOT_CLI" in environ and "transcript_path" not in payload


class Antigravity(Dialect):
    """Its hooks see a call, but not its output."""

    def read_call(self, payload: Json) -> ToolUse:
        call, error = payload["toolCall"], payload.get("error") or ""
        return ToolUse(call["name"], arguments_of(call.get("args")), error, failed=bool(error))


class Shim(Dialect):
    """Our own JavaScript plugins send a `ToolUse` and take a `HookReply`, field by field."""

    def read_call(self, payload: Json) -> ToolUse:
        call = ToolUse(**payload["call"])
        return call._replace(saved=Path(call.saved) if call.saved else None)

    def write(self, event: str, payload: Json, reply: HookReply) -> Json:
        return reply._asdict()


def _envelope(event: str, reply: HookReply, **own_fields: object) -> Json:
    fields = _given(additionalContext=reply.context, **own_fields)
    specific = fields and {"hookEventName": event, **fields}
    return _given(hookSpecificOutput=specific, systemMessage=reply.warning)


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}


def _is_all_text(content: object) -> bool:
    """A digest cannot stand in for an image."""
    is_text_blocks = isinstance(content, list) and all("text" in block for block in content)
    return is_text_blocks or isinstance(content, str)
