"""Finds and reads the templates and static files: in a built package, or beside a checkout's."""

import posixpath
import re
from functools import cache
from graphlib import TopologicalSorter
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
    "rows",
    "row-kinds",
    "rows-narrow",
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
_IMPORT_STATEMENT = re.compile(r'^import (?:\* as )?(\w+|\{[\w\s,]*\}) from (".+");$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)


def served_file(path: str) -> bytes | None:
    """Return what is served at a path under `static/`, if anything.

    Each request delays the served page's rows, so `css/served.css` is its stylesheets in one, and
    `js/main.js` has within it all that it imports.
    """
    return _in_one_piece().get(path) or _static_files().get(path)


@cache
def _in_one_piece() -> dict[str, bytes]:
    style = "".join(static_text(f"css/{name}.css") for name in (*STYLESHEETS, *_SERVED_ONLY))
    return {"css/served.css": style.encode(), "js/main.js": _joined("main.js").encode()}


@cache
def _static_files() -> dict[str, bytes]:
    paths = (path for path in STATIC.rglob("*") if path.suffix in MEDIA_TYPES)
    return {path.relative_to(STATIC).as_posix(): path.read_bytes() for path in paths}


def static_text(path: str) -> str:
    """Return a static file's text, with plain newlines whatever a checkout has made of them."""
    return (STATIC / path).read_text(encoding="utf-8")


@cache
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


def _joined(entry: str) -> str:
    """Return a module and its imports as one. Each is a block, after the blocks that it needs.

    The modules import by name or with `* as`, export declarations, and form no cycle.
    """
    texts = {name: module_text(name) for name in modules_of(entry)}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in texts.items()})
    blocks = ["const $exports = {};\n"]
    for name in order.static_order():
        exported = ", ".join(found[2] for found in _EXPORT.finditer(texts[name]))
        code = _EXPORT.sub(r"\1", _IMPORT_STATEMENT.sub(r"const \1 = $exports[\2];", texts[name]))
        blocks.append(f'// {name}\n{{\n{code}$exports["{name}"] = {{ {exported} }};\n}}\n')
    return "".join(blocks)
