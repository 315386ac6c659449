"""The servers: the local page, and a live study over HTTP or MCP."""
