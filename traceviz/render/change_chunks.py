"""Cuts a net diff into chunks that a page can fetch as they near the screen."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup

from traceviz.analysis.net_diff.git_patch import NO_NEWLINE
from traceviz.analysis.net_diff.records import NetFile, NetHunk
from traceviz.render.diffs import diff_html
from traceviz.text import CONTROL

_CHUNK_LINES = 300
_LINE_CHARS = 2000
# A file with more changed lines begins closed, as a generated one should.
_OPEN_LINES = 1000


class Slice(NamedTuple):
    """The lines of a hunk from `start` on, as many as a chunk holds."""

    hunk: NetHunk
    start: int

    @property
    def lines(self) -> list[str]:
        return self.hunk.lines[self.start : self.start + _CHUNK_LINES]

    @property
    def html(self) -> Markup:
        hunk, position = self.hunk, None
        if hunk.old_start is not None and hunk.new_start is not None:
            above = "".join(line[0] for line in hunk.lines[: self.start])
            old, new = (len(above) - above.count(sign) for sign in "+-")
            position = hunk.old_start + old, hunk.new_start + new
        # Line ends are shown only where they differ, since then they may be the change.
        is_mixed = len({line.endswith("\r\n") for line in self.lines if line[-1] == "\n"}) > 1
        return diff_html("".join(_visible(line, is_mixed) for line in self.lines), position)


class Chunk(NamedTuple):
    slices: list[Slice]
    size: int


class ShownFile(NamedTuple):
    # Names it in a part and in an element's id, and stays the same while the run grows.
    key: str
    file: NetFile
    is_open: bool
    chunks: list[Chunk]
    # How many of those come with the page.
    first_chunks: int


def shown_files(files: Iterable[NetFile], first_lines: int) -> dict[str, ShownFile]:
    shown = {}
    for file in files:
        name = f"{file.path}\n{file.events[0].id}".encode()
        key, chunks = hashlib.sha256(name).hexdigest()[:16], list(_chunks(file.hunks))
        is_long = file.added + file.removed > _OPEN_LINES
        is_open = not (is_long or file.is_outside or (file.status == "deleted" and file.hunks))
        count = 0
        while is_open and first_lines > 0 and count < len(chunks):
            first_lines, count = first_lines - chunks[count].size, count + 1
        shown[key] = ShownFile(key, file, is_open, chunks, count)
    return shown


def _chunks(hunks: list[NetHunk]) -> Iterator[Chunk]:
    slices: list[Slice] = []
    size = 0
    for hunk in hunks:
        for start in range(0, len(hunk.lines), _CHUNK_LINES):
            slices.append(Slice(hunk, start))
            if (size := size + len(slices[-1].lines)) >= _CHUNK_LINES:
                yield Chunk(slices, size)
                slices, size = [], 0
    if slices:
        yield Chunk(slices, size)


def _visible(line: str, shows_ends: bool) -> str:
    text = line.removesuffix("\n")
    if text.endswith("\r"):
        text = text[:-1] + "␍" * shows_ends
    if len(text) > _LINE_CHARS:
        text = f"{text[:_LINE_CHARS]}… ({len(text) - _LINE_CHARS:,} more characters)"
    return CONTROL.sub("\ufffd", text) + ("\n" if line.endswith("\n") else f"\n{NO_NEWLINE}")
