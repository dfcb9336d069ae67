"""Packs the served page's own templates, modules and stylesheets for an exported page."""

import base64
import hashlib
import re

import msgspec

from traceviz.agents.trace.provenance import export_notes
from traceviz.model.provenance import Provenance
from traceviz.render.assets import STYLESHEETS, module_text, modules_of, static_text
from traceviz.render.excerpts import Gap
from traceviz.render.sections import RAW_SECTION
from traceviz.render.templates import render_template

# Indentation, and comments that have their lines to themselves, as most types do.
_UNNEEDED = re.compile(r"^ *(?://[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/\n|\n)|^ +", re.MULTILINE)
# A JSDoc type cast, which shares its line with code.
_CAST = re.compile(r"/\*\* @type \{[^\n]*?\} \*/ ")
_END = "</body>"


def frame(provenance: Provenance | None) -> tuple[bytes, bytes]:
    """Return the HTML that goes before an export's data, and the HTML that goes after it."""
    loader = _minify(static_text("js/export/loader.js"))
    html = render_template(
        "exported_page.html",
        loader=loader,
        loader_hash=_hash(loader),
        style_hash=_hash(_style()),
        notes=export_notes(provenance) if provenance else [],
    )
    start, end, rest = html.rpartition(_END)
    return start.encode(), f"{end}{rest}\n".encode()


def packed_viewer() -> bytes:
    """Return the viewer's HTML, CSS and modules as JSON, for static/js/export/loader.js."""
    viewer = {
        "html": render_template("exported_body.html", raw=RAW_SECTION, gap=Gap(0, 0)),
        "style": _style(),
        "modules": {name: _minify(module_text(name)) for name in modules_of("export/main.js")},
    }
    return msgspec.json.encode(viewer)


def _style() -> str:
    return "".join(_minify(static_text(f"css/{name}.css")) for name in STYLESHEETS)


def _minify(code: str) -> str:
    return _CAST.sub("", _UNNEEDED.sub("", code))


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
