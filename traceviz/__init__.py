"""A flight recorder and replay viewer for AI coding agents.

The public Python interface is what `__all__` names. Each name is imported on first use, so
that a daemon which only emits never loads the server, and commands start quickly.
"""

TYPE_CHECKING = False  # Importing `typing` for this would slow every command.
if TYPE_CHECKING:
    from traceviz.capture.emitter import TraceEmitter
    from traceviz.capture.envelope import TraceUpdate
    from traceviz.errors import TracevizError
    from traceviz.reading import read_trace
    from traceviz.web.app import create_app

__all__ = ["TraceEmitter", "TraceUpdate", "TracevizError", "create_app", "read_trace"]

_HOMES = {
    "TraceEmitter": "traceviz.capture.emitter",
    "TraceUpdate": "traceviz.capture.envelope",
    "TracevizError": "traceviz.errors",
    "create_app": "traceviz.web.app",
    "read_trace": "traceviz.reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'traceviz' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
