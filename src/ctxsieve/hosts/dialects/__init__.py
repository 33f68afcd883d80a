"""How hosts spell a tool call and a hook's reply. Each module exports one `DIALECT`."""
