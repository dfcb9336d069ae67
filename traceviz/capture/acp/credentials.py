"""Finds the credentials that a client hands to its agent.

The requests that carry them are never written. They are picked out so that they are also redacted
where the agent repeats them, in a log line or an error.
"""

from collections.abc import Iterator

from traceviz.capture.acp.json_values import Json, as_text
from traceviz.redaction.heuristics import looks_generated
from traceviz.redaction.http import HEADER_NAMES
from traceviz.redaction.names import secret_name

_SIGNING_IN = ("authenticate", "auth/login", "providers/set")
# Settings are passed the same way, and a short or plain one would be redacted all over the trace.
_SHORTEST_NAMED = 6
_SHORTEST_UNNAMED = 16
_PUBLIC_FIELDS = ("name", "methodId", "command", "cwd")


def credentials_in(method: str, params: Json) -> Iterator[str]:
    """Yield the secrets in a request that signs in or names MCP servers."""
    for name, value in _strings("", params if method in _SIGNING_IN else params.get("mcpServers")):
        if name.lower().endswith(HEADER_NAMES):
            value = value.rpartition(" ")[2]  # Without its scheme, such as "Bearer".
        elif not secret_name(name) and not _looks_secret(value):
            continue
        if len(value) >= _SHORTEST_NAMED:
            yield value


def _looks_secret(value: str) -> bool:
    is_place_or_package = value.startswith(("/", "~", ".", "@", "-")) or ":" in value
    data = value.encode(errors="replace")
    return not is_place_or_package and looks_generated(data, _SHORTEST_UNNAMED)


def _strings(name: str, value: object) -> Iterator[tuple[str, str]]:
    """Each string, with the key, variable or flag that names it."""
    if isinstance(value, str):
        flag, equals, rest = value.partition("=")
        yield (flag, rest) if equals and name == "args" else (name, value)
    elif isinstance(value, list):
        for previous, item in zip([None, *value], value, strict=False):
            is_flag = as_text(previous).startswith("--") and "=" not in as_text(previous)
            yield from _strings(as_text(previous) if is_flag else name, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _PUBLIC_FIELDS:
                yield from _strings(as_text(value.get("name")) if key == "value" else key, item)
