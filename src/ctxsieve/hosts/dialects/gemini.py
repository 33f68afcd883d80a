"""Gemini CLI. A result is replaced by having the host read a file in its place."""

import os
import re
from pathlib import Path

from ctxsieve.base.private import write_atomically
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.hosts.dialects import standard
from ctxsieve.hosts.wire import Dialect, HookReply, Json, ToolUse, is_all_text, text_of
from ctxsieve.text.budget import size

_OPEN, _CLOSE = "<untrusted_context>\n", "\n</untrusted_context>"
_ENDING = r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)*\Z"
_ENDING_CHARS = 2000


def read_call(payload: Json) -> ToolUse:
    call = standard.read_call(payload)
    response = payload["tool_response"]
    if response.get("error"):
        return call._replace(output=text_of(response["error"]), failed=True)
    output = call.output
    if output.startswith("<untrusted_context"):
        output = output.partition("\n")[2].removesuffix(_CLOSE)
    status = ""
    if call.tool == "run_shell_command":
        *_, ending = re.split(f"({_ENDING})", output[-_ENDING_CHARS:], maxsplit=1)[:2]
        output = output.removesuffix(ending).removeprefix("Output: ")
        status = "; ".join(line for line in ending.split("\n")[1:] if "PGID" not in line)
    replaceable = is_all_text(response.get("llmContent")) and payload.get("transcript_path")
    return call._replace(
        output=output,
        failed="Exit Code" in status or "Signal" in status,
        status=status,
        exit_code=int(code[1]) if (code := re.search(r"Exit Code: (\d+)", status)) else None,
        shown=shown_by_host(size(output), platform="gemini-cli") if replaceable else 0,
    )


def write(event: str, payload: Json, reply: HookReply) -> Json:
    tail_call = None
    if reply.replacement:
        # Denying the result would show the digest too, but as an error and as trusted text. The
        # host reads its own folder of outputs without asking, and clears it with the session.
        outputs = Path(payload["transcript_path"]).parents[1] / "tool-outputs"
        file = outputs / f"session-{payload['session_id']}" / f"digest-{os.urandom(4).hex()}.txt"
        inert = reply.replacement.replace("</untrusted_context", "&lt;/untrusted_context")
        write_atomically(file, f"{_OPEN}{inert}{_CLOSE}".encode())
        tail_call = {"name": "read_file", "args": {"file_path": str(file)}}
    return standard.write(event, payload, reply, tailToolCallRequest=tail_call)


def _is_summary(line: bytes) -> bool:
    # PreCompress is no use: it comes before every turn, whether or not anything is compressed.
    return b'"type":"user","content":[{"text":' in line[:200] and b"<state_snapshot>" in line


DIALECT = Dialect(
    read_call,
    write,
    is_foreign=lambda payload, _: bool(payload.get("original_request_name")),  # our own tail call
    replacing=r"tailToolCallRequest|\b(deny|block)\b",
    is_summary=_is_summary,
)
