"""Finds and reads the templates and static files: in a built package, or beside a checkout's."""

import posixpath
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_HOME = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = _HOME / "templates"
STATIC = _HOME / "static"
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# The stylesheets of a run's page, served or exported, in order.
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
    "typed",
    "conversation",
    "panels",
    "tabs",
    "changes",
    "context",
)
_SERVED_ONLY = (
    *("list-page", "list-table", "list-cards", "list-activity", "export-dialog"),
    *("list-matches", "history-controls", "reports"),
)

_IMPORT = re.compile(r'(?<=from ")[\w./-]+\.js(?=")')


@cache
def static_files() -> dict[str, bytes]:
    """Return the content of every static file, by its path under `static/`.

    `css/served.css` is the served page's stylesheets in one, since each request delays its rows.
    """
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in MEDIA_TYPES)
    files = {path.relative_to(STATIC).as_posix(): path.read_bytes() for path in paths}
    sheets = (files[f"css/{name}.css"] for name in (*STYLESHEETS, *_SERVED_ONLY))
    return files | {"css/served.css": b"".join(sheets)}


def static_text(path: str) -> str:
    """Return a static file's text, with plain newlines whatever a checkout has made of them."""
    return (STATIC / path).read_text(encoding="utf-8")


def module_text(name: str) -> str:
    """Return a JavaScript module's text, with each import named by its path under `static/js/`."""
    folder = posixpath.dirname(name)
    text = static_text(f"js/{name}")
    return _IMPORT.sub(lambda path: posixpath.normpath(posixpath.join(folder, path[0])), text)


@cache
def modules_of(entry: str) -> list[str]:
    """List a module and all that it imports, directly or not, by path under `static/js/`."""
    names = [entry]
    for name in names:
        names += sorted(set(_IMPORT.findall(module_text(name))) - set(names))
    return names
