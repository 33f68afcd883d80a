"""The systems that ours are set beside: grep, and other MCP servers."""

import json
import re
import shlex
import sys
import tempfile
from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve_eval.search.suites import LAST_LINE, Question, Repository, Span, Suite, Task
from ctxsieve_eval.search.systems import ANSWERED, BUDGETS, Answer, Answers, Stores
from ctxsieve_eval.servers import McpServer, scratch_environment
from ctxsieve_retrieval import Config, Document, Models
from ctxsieve_retrieval.terms import STOP_WORDS

_WORD = re.compile(r"\w[\w.:/-]*\w|\w")
_MAX_LINE = 300  # Lines are cut to this many bytes, or one minified line would fill the reply.
_FEW = 8  # So few matching lines are shown with the line before and after, as by `-C 1`.
_MOST_MATCHES = 500  # More than these fit in no reply.
_DOCUMENT_LABEL = re.compile(r"doc-\d+-")
# What a reply says about the query is no answer, though it may spell the wanted word.
_NOTE = re.compile(r"(?m)^(?:Also read |Only inside |Not in the |No (?:good |exact )?match).*")


def grep(files: Iterable[tuple[str, bytes]], query: str) -> list[Span]:
    """The strongest simple baseline: a patient reader with `grep -in`."""
    texts = {name: (text, text.lower()) for name, text in files}
    sought = {word.encode() for word in _WORD.findall(query.lower()) if word not in STOP_WORDS}
    counts = {word: sum(lowered.count(word) for _, lowered in texts.values()) for word in sought}
    words = sorted(filter(counts.get, sought), key=lambda word: (counts[word], word))
    if not words:
        return []
    lines = {name: text.split(b"\n") for name, (text, low) in texts.items() if words[0] in low}
    found = [(name, at) for name in lines for at in range(len(lines[name]))]
    for word in words:
        found = [(name, at) for name, at in found if word in lines[name][at].lower()] or found
    reach = range(-1, 2) if len(found) <= _FEW else range(1)
    shown = dict.fromkeys((name, at + step) for name, at in found[:_MOST_MATCHES] for step in reach)
    spans = []
    for rank, (name, at) in enumerate(shown):
        if 0 <= at < len(lines[name]):
            text = f"{name}:{at + 1}:{lines[name][at][:_MAX_LINE].decode('utf-8', 'ignore')}\n"
            spans.append(Span(name, at + 1, at + 1, text, f"{name}:{at + 1}", -rank))
    return spans


class Grep:
    description = "It greps for the query's rarest word, and narrows by the others."

    def answers(self, suite: Suite, stores: Stores) -> Answers:
        """In the task `newest` it is told the file, since an agent knows what it has just run."""
        files = {suite.document_ids.get(d.label, d.label): d.text for d in suite.documents}
        if suite.repository:
            index = stores.index(suite, Config(), Models())
            files = {suite.path_of(source): index.read(source.label) for source in index.sources()}
        for question in suite.questions:
            source = "" if suite.task is Task.OLDER else question.source
            lines = grep([(source, files[source])] if source else files.items(), question.text)
            shown = _fitting(lines)
            reply = "".join(line.text for line in shown[ANSWERED]) or "No match."
            if suite.document_ids:
                lines = [line._replace(id=line.path) for line in lines]
            yield question, Answer(reply, shown, lines)


class Server:
    """It runs in a scratch home. Its tools say which suites it can be asked."""

    def __init__(self, command: str) -> None:
        self._command = command
        self.description = f"The MCP server `{command}`."

    def answers(self, suite: Suite, stores: Stores) -> Answers:
        scratch = Path(stores.enter_context(tempfile.TemporaryDirectory()))
        (project := scratch / "project").mkdir()
        environment = scratch_environment(scratch / "home")
        try:
            with McpServer(shlex.split(self._command), project, environment) as server:
                tools = {tool["name"] for tool in server.request("tools/list")["tools"]}
                if suite.repository and "search" in tools:
                    yield from _ask_semble(server, suite.repository, suite.questions)
                elif not suite.repository and "ctx_search" in tools:
                    yield from _ask_context_server(server, suite)
                else:
                    print(f"`{self._command}` has no tool for {suite.name}.", file=sys.stderr)
        except (OSError, RuntimeError, ValueError) as error:
            raise UserError(f"the server `{self._command}` failed: {error}") from error


def _ask_semble(server: McpServer, repository: Repository, questions: list[Question]) -> Answers:
    def search(query: str, **options: int) -> tuple[str, list[Span]]:
        folder = repository.folder / repository.root
        reply, spans = server.call("search", query=query, repo=str(folder), **options), []
        if not reply.startswith("{"):
            raise RuntimeError(reply)
        for hit in json.loads(reply).get("results", ()):
            path = Path(repository.root, hit["file_path"]).as_posix()
            first, last = hit["start_line"], hit["end_line"]
            id = f"{path}:{first}-{last}"
            spans.append(Span(path, first, last, hit["content"], id, hit["score"]))
        return reply, spans

    for question in questions:
        reply, hits = search(question.text)
        # Its default reply shows only the first lines of each hit.
        hits = [hit._replace(last=hit.first + hit.text.count("\n")) for hit in hits]
        _, ranking = search(question.text, top_k=10)
        yield question, Answer(reply, _fitting(hits) | {ANSWERED: hits}, ranking)


def _ask_context_server(server: McpServer, suite: Suite) -> Answers:
    """Such a server's reply is only text, so it has a ranking only where labels name documents."""

    def store(document: Document) -> None:
        server.call("ctx_index", content=document.text.decode(), source=document.label)

    def spans_in(text: str) -> list[Span]:
        ids = filter(None, map(suite.document_ids.get, _DOCUMENT_LABEL.findall(text)))
        documents = [Span(id, 1, LAST_LINE, "", id, -rank) for rank, id in enumerate(ids)]
        return [Span("", 1, LAST_LINE, _NOTE.sub("", text)), *documents]

    for document in suite.documents:
        store(document)
    for question in suite.asked(store):
        scope = {"source": source} if (source := suite.source_for(question)) else {}
        reply = server.call("ctx_search", queries=[question.text], limit=10, **scope)
        # A reply that repeats the query has not thereby answered it.
        echo = f"## {question.text}"
        reply = reply.replace(echo, "#" * len(echo.encode()), 1)
        starts = {m: reply.encode()[:size].decode("utf-8", "ignore") for m, size in BUDGETS.items()}
        shown = {measure: spans_in(text) for measure, text in (starts | {ANSWERED: reply}).items()}
        yield question, Answer(reply, shown, shown[ANSWERED][1:] if suite.document_ids else None)


def _fitting(spans: list[Span]) -> dict[str, list[Span]]:
    """The leading spans that fit in each of the budgets."""
    ends = list(accumulate(len(span.text.encode()) for span in spans))
    return {measure: spans[: bisect(ends, size)] for measure, size in BUDGETS.items()}
