// Names a tool for a reader, as traceviz/timeline/tool_names.py splits it.

const MCP_NAME = /^mcp(?:__(.+?)__|\.([^.]+)\.)(.+)$/;

/**
 * Puts an MCP tool before its server, so that a name that is cut short still tells it.
 * @param {string} name
 */
export function toolLabel(name) {
  const found = MCP_NAME.exec(name);
  return found ? `${found[3]} (${found[1] ?? found[2]})` : name;
}
