"""The served page's own templates, modules and stylesheets, packed for a file."""

import base64
import hashlib
import re

import msgspec

from traceviz.formats.provenance import Provenance
from traceviz.render.assets import STYLESHEETS, modules_of, static_text
from traceviz.render.excerpts import Gap
from traceviz.render.fragments import render_template
from traceviz.render.sections import RAW_SECTION

# Indentation, and comments that have their lines to themselves, as most types do.
_UNNEEDED = re.compile(r"^ *(?://[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/\n|\n)|^ +", re.MULTILINE)
# A cast stands in a line of code.
_CAST = re.compile(r"/\*\* @type \{[^\n]*?\} \*/ ")
_END = "</body>"


def frame(provenance: Provenance | None) -> tuple[bytes, bytes]:
    """The document before its data, and after."""
    loader = _compact("js/unpack.js")
    html = render_template(
        "exported_page.html",
        loader=loader,
        loader_hash=_hash(loader),
        style_hash=_hash(_style()),
        notes=provenance.notes() if provenance else [],
    )
    start, end, rest = html.rpartition(_END)
    return start.encode(), f"{end}{rest}\n".encode()


def packed_viewer() -> bytes:
    """What static/js/unpack.js starts."""
    viewer = {
        "html": render_template("exported_body.html", raw=RAW_SECTION, gap=Gap(0, 0)),
        "style": _style(),
        "modules": {name: _compact(f"js/{name}") for name in modules_of("embedded-main.js")},
    }
    return msgspec.json.encode(viewer)


def _style() -> str:
    return "".join(_compact(f"css/{name}.css") for name in STYLESHEETS)


def _compact(path: str) -> str:
    return _CAST.sub("", _UNNEEDED.sub("", static_text(path)))


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
