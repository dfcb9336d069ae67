"""Where the templates and static files are: inside a built package, or beside a checkout's."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_HOME = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = _HOME / "templates"
STATIC = _HOME / "static"
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# Those of a trace's page, served or exported, in order.
STYLESHEETS = (
    "theme",
    "page",
    "header",
    "strip",
    "controls",
    "toolbar",
    "timeline",
    "findings",
    "body",
    "panels",
)

_IMPORT = re.compile(r'from "\./([\w.-]+)"')


@cache
def static_files() -> dict[str, bytes]:
    """By their path under `static/`."""
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in MEDIA_TYPES)
    return {path.relative_to(STATIC).as_posix(): path.read_bytes() for path in paths}


def static_text(path: str) -> str:
    """With plain newlines, whatever a checkout has made of them."""
    return (STATIC / path).read_text(encoding="utf-8")


@cache
def modules_of(entry: str) -> list[str]:
    """The names of this module and of all that it needs."""
    names = [entry]
    for name in names:
        names += sorted(set(_IMPORT.findall(static_text(f"js/{name}"))) - set(names))
    return names
