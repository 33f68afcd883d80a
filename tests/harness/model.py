"""A model on loopback that follows a script, and keeps all that it is sent."""

import json
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.apis import APIS, Api, Json, Result, ToolCall, whole_reply

Script = Generator[ToolCall, Result, None]
"""Yields the calls that the model makes, and is sent what the model sees of each."""


def in_order(*calls: ToolCall) -> Script:
    for call in calls:  # noqa: UP028 - a tuple cannot be sent results
        yield call


@dataclass
class Transcript:
    requests: list[Json] = field(default_factory=list)
    """The conversation's own requests. Those for a title or a summary offer no tools."""
    calls: list[ToolCall] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)

    def sent(self, turn: int = -1) -> str:
        return json.dumps(self.requests[turn], ensure_ascii=False, separators=(",", ":"))


@contextmanager
def scripted_model(script: Script) -> Iterator[tuple[str, Transcript]]:
    """Serve until the block ends. Gives the URL, and the transcript as it grows."""
    transcript = Transcript()

    def next_call(api: Api, request: Json) -> ToolCall | None:
        if not request.get("tools"):
            return None
        transcript.requests.append(request)
        try:
            if len(transcript.results) < len(transcript.calls):
                *_, result = Result(""), *api.results(request)  # a compaction may leave none
                transcript.results.append(result)
                transcript.calls.append(script.send(result))
            else:
                transcript.calls.append(next(script))
        except StopIteration:
            return None
        return transcript.calls[-1]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.partition("?")[0]
            api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
            if api:
                self.answer("text/event-stream", _stream(api.turn(next_call(api, request))))
            else:
                self.answer("application/json", json.dumps(whole_reply(path, request)))

        def handle(self) -> None:
            with suppress(ConnectionError):  # a client may hang up on a refusal
                super().handle()

        def answer(self, kind: str, body: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", transcript
        finally:
            server.shutdown()


def _stream(events: list[Json]) -> str:
    return "".join(
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )
