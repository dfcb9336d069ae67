"""Finds the values under a heading that names a secret: a column, or a Kubernetes Secret's data."""

import re
from collections.abc import Iterator

from traceviz.redaction.candidates import Look, look_of
from traceviz.redaction.cues import Strength, cue_of
from traceviz.redaction.heuristics import JUDGED_BYTES, looks_generated
from traceviz.redaction.names import is_secret_literal, secret_name
from traceviz.redaction.rule import Hit

LONGEST_HEADING = 1000

# Each pattern matches one cell, and the separator after it.
_CELLS = {
    b"|": re.compile(rb"([^|]*)(?:\||$)"),
    b"\xe2\x94\x82": re.compile(rb"(.*?)(?:\xe2\x94\x82|$)"),
    b"\t": re.compile(rb"([^\t]*)(?:\t|$)"),
    b",": re.compile(rb'( ?"[^"]*"|[^,]*)(?:,|$)'),
    b";": re.compile(rb'("[^"]*"|[^;]*)(?:;|$)'),
    b"  ": re.compile(rb" *+(.*?)(?:  |$)"),
}
_TRIMMED = b" \r\"'`*"
_IS_LABEL = re.compile(rb"(?:[\w#./()-]{1,40}(?: [\w#./()-]{1,20}){0,3})?").fullmatch
_IS_RULER = re.compile(rb"(?:[-+=|: \r]|\xe2[\x94\x95].)++").fullmatch
# A table may stand in a string, so other text can share its first and last lines.
_OPENS_STRING = re.compile(rb""".*[:=(] ?["']++|["']++""")
_ROW = re.compile(rb"""\n(.*?)(?:"++(?:[})\]]|, ?"\w+":).*|(?<=\|)"++)?(?=\n|\Z)""")
_DATA = re.compile(rb"""(?m)^( *+)"?(?:data|stringData)"?:(?: \{)?\r?((?:\n\1 [^\n]*+)++)""")
_ENTRY = re.compile(rb"""(?m)^ ++"?[\w.-]++"?: ++["']?([^\s"',]{4,}+)["']?,?\r?$""")
_IS_SECRET = re.compile(rb'kind"?: "?Secret\b')
_DOCUMENT = re.compile(rb"(?s).+?(?:\n-{2,3}\r?\n|\Z)")


def column_values(data: bytes, start: int, end: int) -> tuple[list[Hit], int]:
    """If this line heads a table, return the secrets in its columns, and where it ends."""
    if opening := _OPENS_STRING.match(data, start, end):
        start = opening.end()
    heading = data[start:end].strip()
    separator = next((each for each in _CELLS if each in heading), None)
    if separator is None or b"=" in heading or b":" in heading:
        return [], end
    labels = [data[first:last] for first, last in _cells(data, start, end, separator)]
    is_list_item = separator in b",;" and not labels[-1]
    if is_list_item or not all(map(_IS_LABEL, labels)):
        return [], end
    # Counted from the right, since a first column of numbers is taken for line numbers.
    columns = [(at - len(labels), label) for at, label in enumerate(labels) if cue_of(label)]
    is_export = separator in b",;\t" and separator + b" " not in heading and all(labels)
    hits = []
    while columns and (row := _ROW.match(data, end)):
        if not _IS_RULER(row[1]):
            cells = _cells(data, *row.span(1), separator)
            if len(cells) not in (len(labels), len(labels) - (separator == b"\t")):
                break
            for at, label in columns:
                if -at <= len(cells) and (kind := _kind(label, data[slice(*cells[at])], is_export)):
                    hits.append(Hit(kind, *cells[at]))
        end = row.end()
    return hits, end


def _cells(data: bytes, start: int, end: int, separator: bytes) -> list[tuple[int, int]]:
    spans = []
    for cell in _CELLS[separator].finditer(data, start, end):
        if cell[0]:
            first = cell.end(1) - len(cell[1].lstrip(_TRIMMED))
            spans.append((first, first + len(cell[1].strip(_TRIMMED))))
    if separator in b",;\t" and data.endswith(separator, start, end):
        spans.append((end, end))
    return spans


def _kind(label: bytes, value: bytes, is_export: bool) -> str | None:
    """Judge a cell. A table that a program wrote holds data; a person's may hold descriptions."""
    cue, name = cue_of(label), secret_name(label.decode())
    if cue is None or not value or b" " in value:
        return None
    needed = Look.DOUBTFUL if cue.strength is Strength.CLEAR else Look.RANDOM
    if look_of(value[:JUDGED_BYTES]) >= needed:
        return cue.kind
    is_password = name and name.kind == "password" and is_secret_literal(name, value)
    return cue.kind if is_password and (is_export or looks_generated(value)) else None


def manifest_values(data: bytes) -> Iterator[Hit]:
    """Yield every value in the data of a Kubernetes Secret, whatever its name."""
    if not _IS_SECRET.search(data) or (name := secret_name("secret")) is None:
        return
    for document in _DOCUMENT.finditer(data):
        for block in (
            _DATA.finditer(data, *document.span()) if _IS_SECRET.search(document[0]) else ()
        ):
            for entry in _ENTRY.finditer(data, *block.span(2)):
                if is_secret_literal(name, entry[1]):
                    yield Hit("secret", *entry.span(1))
