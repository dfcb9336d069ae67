"""The exported page as a file. tests/browser/test_exported.py opens it."""

import json
import re
from io import BytesIO

import pytest

from tests.support.exports import restored, unpacked
from tests.support.lines import call, done, encode, prompt, result, say
from tests.support.places import ROOT, SAMPLES
from traceviz.export.options import no_progress
from traceviz.export.page import blocks, document, packing
from traceviz.export.page.document import write_page
from traceviz.render.highlighting import highlight
from traceviz.run import Run

SAMPLE = SAMPLES / "SHOP-212" / "trace.jsonl"


def page_of(path, progress=no_progress):
    out = BytesIO()
    write_page(Run.open(path), out, progress)
    return out.getvalue()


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
    lines = [b"".join(block.split(b"\x1e")[::2]) for block in restored(page_of(SAMPLE))]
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
    entries = b"".join(b"".join(restored(page)).split(b"\x1e")[1::2])
    assert entries.count(b"keyword") == 4  # The text that reaches the cap is coloured whole.
    assert b"if test 9</pre>" not in entries  # The browser draws plain text.
    assert "keyword" in highlight("if true", "bash")


def test_a_long_output_is_held_once(write):
    output = "\n".join(f"line {n}" for n in range(5000))
    page = page_of(write(call("a"), result("a", output)))
    assert b"".join(unpacked(page, "block")).count(b"line 2500") == 1


def test_an_output_that_recurs_blocks_later_is_held_once(write, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100_000)
    output = "\n".join(f"line {n}" for n in range(2000))
    path = write(*(it for n in range(20) for it in (call(f"c{n}"), result(f"c{n}", output))))
    page = page_of(path)
    assert len(restored(page)) > 3
    assert b"".join(unpacked(page, "block")).count(b"line 1000") == 1
    assert b"".join(b"".join(restored(page)).split(b"\x1e")[::2]) == path.read_bytes()


def test_a_block_copies_from_only_so_many_others():
    texts = [b"%d " % n * 200 for n in range(30)]
    given, page = [*texts, b"\t".join(texts)], BytesIO()
    packer = packing.Packer("block", page.write)
    for block in given:
        packer.add(block)
    assert restored(page.getvalue()) == given
    copies = json.loads(unpacked(page.getvalue())[-1].partition(b"\n")[0])
    assert len({back for _, back, _, _ in copies}) == packing.MAX_SOURCES


def test_progress_rises_to_the_end(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 5000)
    shares = []
    page_of(SAMPLE, lambda _, share: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] < 0.5
    assert shares[-1] == 1
