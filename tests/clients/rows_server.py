"""Someone else's MCP server, whose one tool returns `n` rows with a fault in the middle."""

import json
import sys


def answer(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "db", "version": "1"},
        }
    if method == "tools/list":
        schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
        tool = {"name": "rows", "description": "Rows.", "inputSchema": schema}
        return {"tools": [tool | {"annotations": {"readOnlyHint": True}}]}
    if method == "tools/call":
        rows = [f"row {number} is in order" for number in range(params["arguments"]["n"])]
        rows[len(rows) // 2] = "ERROR: checksum mismatch in shard seven"
        return {"content": [{"type": "text", "text": "\n".join(rows)}]}
    return None


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = answer(message["method"], message.get("params"))
            reply = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
