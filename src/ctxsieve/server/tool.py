"""What a tool is: its parameters, what it is handed, and what it hands back."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from inspect import iscoroutinefunction
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ctxsieve.base.budgets import MIN_BUDGET
from ctxsieve.execution.jobs import Jobs
from ctxsieve.server.throttle import Throttle
from ctxsieve.store.workspace import Workspace

MAX_REPLY_BYTES = 100_000
MAX_QUERIES = 50


class Params(BaseModel):
    """Numbers and booleans may arrive as strings, and unknown arguments are dropped."""

    model_config = ConfigDict(defer_build=True, validate_by_name=True, coerce_numbers_to_str=True)


def as_list(value: object) -> object:
    """Models often send a list as JSON text, or its only item bare."""
    if not isinstance(value, str):
        return [value] if isinstance(value, int | float) else value
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, list) else [value] if value.strip() else []


Strings = Annotated[list[str], BeforeValidator(as_list)]
Budget = Annotated[int | None, Field(ge=MIN_BUDGET, le=MAX_REPLY_BYTES, alias="maxBytes")]


@dataclass(frozen=True)
class Call:
    workspace: Workspace
    jobs: Jobs
    throttle: Throttle
    reader: str = ""
    """It names the agent or subagent that is calling, if a hook has told us."""


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool = False
    stored: int = 0
    baseline: int = 0
    """The ledger records what the host's own tool would have shown."""
    source: str = ""
    """The ledger records the labels of the outputs that the call made or drew on, one a line."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    params: type[Params]
    run: Callable[[Call, Any], Awaitable[Reply]]
    read_only: bool
    destructive: bool
    open_world: bool


def tool(
    *, read_only: bool = False, destructive: bool = False, open_world: bool = False
) -> Callable[[Callable[[Call, Any], Reply | Awaitable[Reply]]], Tool]:
    """Make a tool of a function, whose name, docstring and `params` are what the model is shown.

    A function that is not `async` runs in a thread, while the server answers other calls.
    """

    def define(function: Callable[..., Any]) -> Tool:
        description = " ".join((function.__doc__ or "").split())
        run = function if iscoroutinefunction(function) else partial(asyncio.to_thread, function)
        params = function.__annotations__["params"]
        return Tool(function.__name__, description, params, run, read_only, destructive, open_world)

    return define
