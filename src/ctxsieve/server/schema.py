"""Compact JSON schemas for tool parameters: every byte of them is sent on every turn."""

from typing import Any

from ctxsieve.server.tool import Params

# Some hosts reject `anyOf`, `$ref`, `const` and `additionalProperties`. Bounds are checked on
# arrival, and named in the error.
_KEPT = ("type", "enum", "description", "required")


def schema_of(params: type[Params]) -> dict[str, Any]:
    full = params.model_json_schema()

    def compact(node: dict[str, Any]) -> dict[str, Any]:
        node = {**node.get("anyOf", [{}])[0], **node}
        if reference := node.get("$ref"):
            node = {**full["$defs"][reference.rpartition("/")[2]], **node}
        kept = {key: node[key] for key in _KEPT if key in node}
        if "items" in node:
            kept["items"] = compact(node["items"])
        if "properties" in node:
            kept.pop("description", None)  # A class's docstring is not meant for the model.
            kept["properties"] = {name: compact(part) for name, part in node["properties"].items()}
        return kept

    return compact(full)
