"""Tells an MCP tool's own name from its server's."""

import re

# static/js/lib/tool-name.js has the same pattern.
_MCP_NAME = re.compile(r"mcp(?:__(.+?)__|\.([^.]+)\.)(.+)")


def tool_and_server(name: str) -> tuple[str, str | None]:
    """Split a name such as `mcp__linear__get_issue`. Any other is a tool with no server."""
    found = _MCP_NAME.fullmatch(name)
    return (found[3], found[1] or found[2]) if found else (name, None)
