"""The MCP server. No other package imports `mcp`."""
