"""The model APIs that clients speak: how to read a tool's result, and how to stream a turn."""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]


class ToolCall(NamedTuple):
    name: str
    arguments: Json
    fills_context: bool = False
    """Report the context as full, so that the client compacts it."""


class Result(NamedTuple):
    text: str
    failed: bool = False


class Api(NamedTuple):
    results: Callable[[Json], Iterator[Result]]
    """The tool results in a request, oldest first."""
    turn: Callable[[ToolCall | None], list[Json]]
    """The events of a turn that makes the call, or else ends the conversation."""


FINAL_ANSWER = "Done."


def _new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(8).hex()}"


def _tokens_used(call: ToolCall | None) -> int:
    return 990_000 if call and call.fills_context else 10


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)


def _anthropic_results(request: Json) -> Iterator[Result]:
    for message in request["messages"]:
        for block in message["content"]:
            if isinstance(block, dict) and block["type"] == "tool_result":
                yield Result(_text(block.get("content", "")), block.get("is_error", False))


def _anthropic_turn(call: ToolCall | None) -> list[Json]:
    if call:
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": FINAL_ANSWER}
    usage = {"input_tokens": _tokens_used(call), "output_tokens": 10}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai_results(request: Json) -> Iterator[Result]:
    for item in request["input"]:
        if item.get("type") == "function_call_output":
            yield Result(_text(item["output"]))


def _openai_turn(call: ToolCall | None) -> list[Json]:
    item: Json
    if call:
        namespace, _, name = call.name.rpartition(".")
        item = {"type": "function_call", "call_id": _new_id("call"), "name": name}
        item |= {"arguments": json.dumps(call.arguments), "namespace": namespace or None}
    else:
        content = [{"type": "output_text", "text": FINAL_ANSWER}]
        item = {"type": "message", "role": "assistant", "content": content}
    response = {"id": _new_id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini_results(request: Json) -> Iterator[Result]:
    for content in request["contents"]:
        for part in content["parts"]:
            if "functionResponse" in part:
                response = part["functionResponse"]["response"]
                yield Result(response.get("output") or response["error"], "error" in response)


def _gemini_turn(call: ToolCall | None) -> list[Json]:
    part: Json = {"text": FINAL_ANSWER}
    if call:
        part = {"functionCall": {"name": call.name, "args": call.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": _tokens_used(call)}}]


def whole_reply(path: str, request: Json) -> Json:
    """The answer to a request that is not streamed: for Gemini's summary, or a count of tokens."""
    if path.endswith(":generateContent"):
        content = {"role": "model", "parts": [{"text": "<state_snapshot>Busy.</state_snapshot>"}]}
        return {"candidates": [{"content": content, "finishReason": "STOP"}]}
    return dict.fromkeys(("input_tokens", "totalTokens"), len(json.dumps(request)) // 4)


APIS = {
    "/messages": Api(_anthropic_results, _anthropic_turn),
    "/responses": Api(_openai_results, _openai_turn),
    ":streamGenerateContent": Api(_gemini_results, _gemini_turn),
}
"""By the end of the request's path."""
