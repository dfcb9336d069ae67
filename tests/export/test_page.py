"""The exported page as a file. tests/browser/test_exported.py opens it."""

import base64
import gzip
import re
from io import BytesIO

import pytest

from tests.support.lines import call, done, encode, prompt, result, say
from tests.support.places import ROOT, SAMPLES
from traceviz.export.options import no_progress
from traceviz.export.page import blocks, document
from traceviz.export.page.document import write_page
from traceviz.render.highlighting import highlight
from traceviz.run import Run

SAMPLE = SAMPLES / "SHOP-212" / "trace.jsonl"


def page_of(path, progress=no_progress):
    out = BytesIO()
    write_page(Run.open(path), out, progress)
    return out.getvalue()


def unpacked(page, name=r"\w+"):
    found = re.findall(f'<script type="application/gzip" class="{name}">(.*)<'.encode(), page)
    return [gzip.decompress(base64.b64decode(text, validate=True)) for text in found]


@pytest.fixture
def write(tmp_path):
    def write(*updates, issue="T-1"):
        path = tmp_path / "trace.jsonl"
        path.write_bytes(encode([prompt(), *updates, done()], issue))
        return path

    return write


@pytest.mark.parametrize("block_bytes", [100, 5000, blocks.BLOCK_BYTES])
def test_without_the_entries_the_blocks_are_the_trace(monkeypatch, block_bytes):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
    lines = [b"".join(block.split(b"\x1e")[::2]) for block in unpacked(page_of(SAMPLE), "block")]
    assert b"".join(lines) == SAMPLE.read_bytes()
    assert max(map(len, lines)) <= 2 * block_bytes


def test_no_text_of_the_trace_is_in_the_clear(write):
    page = page_of(write(say("</script><!--<script>marker"), issue="</title>marker"))
    assert b"marker" not in page
    assert b"marker" in b"".join(unpacked(page))


def test_it_names_no_file_of_this_machine_and_may_fetch_nothing(write, tmp_path):
    page = page_of(write())
    everything = b"".join([page, *unpacked(page)]).decode()
    assert str(tmp_path) not in everything
    assert f"{ROOT}/" not in everything
    policy = re.search(r'Content-Security-Policy" content="([^"]*)', everything)[1]
    assert policy.startswith("default-src 'none';")
    assert not re.search(r"unsafe|self|http|\*", re.sub(r"'sha256-.*?'", "", policy))


def test_highlighting_stops_at_the_cap_and_only_for_the_export(write, monkeypatch):
    monkeypatch.setattr(document, "MAX_COLOURED_CHARS", 30)
    page = page_of(write(*(call(f"c{n}", f"if test {n}") for n in range(10))))
    entries = b"".join(b"".join(unpacked(page, "block")).split(b"\x1e")[1::2])
    assert entries.count(b"keyword") == 3
    assert b"if test 9</pre>" in entries
    assert "keyword" in highlight("if true", "bash")


def test_a_long_output_is_held_once(write):
    output = "\n".join(f"line {n}" for n in range(5000))
    page = page_of(write(call("a"), result("a", output)))
    assert b"".join(unpacked(page, "block")).count(b"line 2500") == 1


def test_progress_rises_to_the_end(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 5000)
    shares = []
    page_of(SAMPLE, lambda _, share: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] < 0.5
    assert shares[-1] == 1
