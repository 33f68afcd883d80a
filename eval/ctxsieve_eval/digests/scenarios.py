"""Puts each scenario to a server in the three ways that an agent would."""

from typing import TypedDict

from ctxsieve_eval.bench.contender import Contender
from ctxsieve_eval.digests.inputs import Scenario


class Outcome(TypedDict):
    raw_bytes: int
    reply_bytes: int
    answered: bool


Routes = dict[str, dict[str, Outcome]]
"""By route, then by scenario."""


def play(contender: Contender, scenarios: list[Scenario]) -> Routes:
    routes: Routes = {}
    with contender.place() as place, place.server() as server:
        for scenario in scenarios:
            (place.project / "input").write_bytes(raw := scenario.text.encode())
            cat = {"language": "shell", "code": "cat input"}
            script = {"path": "input", "language": "python", "code": scenario.script}
            replies = {
                "script": server.call("ctx_execute_file", **script),
                "cat with intent": server.call("ctx_execute", **cat, intent=scenario.question),
                "cat": server.call("ctx_execute", **cat),
            }
            for route, reply in replies.items():
                routes.setdefault(route, {})[scenario.name] = Outcome(
                    raw_bytes=len(raw),
                    reply_bytes=len(reply.encode()),
                    answered=all(part in reply for part in scenario.answer),
                )
    return routes
