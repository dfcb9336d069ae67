"""Exporting in this process, and everything that a recipient could read in the result."""

import base64
import gzip
import html
import io
import json
import re
import zipfile

from tests.support.lines import encode
from traceviz import read_trace
from traceviz.export.formats import write_export
from traceviz.export.options import Options
from traceviz.sources.source import open_source


def export(path, **options):
    out = io.BytesIO()
    provenance = write_export(open_source(path), Options(**{"format": "jsonl", **options}), out)
    return out.getvalue(), provenance


def exported_trace(path, folder, **options):
    (folder / "exported.jsonl").write_bytes(export(path, **options)[0])
    return read_trace(folder / "exported.jsonl")


def trace_of(folder, updates, **options):
    (folder / "source.jsonl").write_bytes(encode(updates, **options))
    return folder / "source.jsonl"


def unpacked(page, name=r"\w+"):
    found = re.findall(f'<script type="application/gzip" class="{name}">(.*)<'.encode(), page)
    return [gzip.decompress(base64.b64decode(text, validate=True)) for text in found]


def restored(page, name="block"):
    """Return the blocks with their copies made, as static/js/export/packing.js does."""
    packed = [block.split(b"\n", 1) for block in unpacked(page, name)]
    whole = []
    for number, (copies, own) in enumerate(packed):
        block = bytearray(own)
        for at, back, start, length in reversed(json.loads(copies)):
            block[at:at] = packed[number - back][1][start : start + length]
        whole.append(bytes(block))
    return whole


def readable(data):
    """Unpacked and unescaped, and with the pieces of streamed texts joined."""
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return "".join(name + readable(archive.read(name)) for name in archive.namelist())
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode()
    blocks = [it.decode() for it in (*restored(data), *restored(data, "part"))]
    texts = [text, *blocks, *(it.decode() for it in unpacked(data, "(?!block|part)\\w+"))]
    lines = [line for each in texts for line in re.split("[\n\x1e]", each) if line.startswith('{"')]
    strings = [pair for line in lines for pair in _strings(json.loads(line))]
    streamed = "".join(string for key, string in strings if key in ("text", "data"))
    return html.unescape("\n".join([*texts, *(string for _, string in strings), streamed]))


def _strings(value, key=None):
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _strings(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, key)
    elif isinstance(value, str):
        yield key, value
