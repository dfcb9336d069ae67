"""Floods of blank lines, bad lines and open calls, and text that a terminal would hide."""

import cProfile
import json
import pstats
import sys
import unicodedata

import pytest

from tests.support.exports import export, trace_of
from tests.support.lines import append, call, done, encode, prompt, say
from tests.support.processes import run
from traceviz import TracevizError, read_trace
from traceviz.limits import MIB
from traceviz.splitting import LineSplitter


@pytest.mark.parametrize("blank", [b"\n", b" \t\r\n", b"\xef\xbb\xbf\n"])
def test_a_flood_of_blank_lines_is_counted_and_never_decoded(tmp_path, blank):
    count = 4 * MIB // len(blank)
    data = blank * count + encode([prompt()]) + blank * count + b"bad\n" + encode([say("Hello")])
    assert sum(len(batch.lines) for batch in LineSplitter().feed(data)) < 500
    (tmp_path / "trace.jsonl").write_bytes(data)
    trace = read_trace(tmp_path / "trace.jsonl")
    assert trace.events[-1].text == "Hello"
    assert trace.warnings == [f"skipped line {2 * count + 2}: not valid JSON"]


@pytest.mark.parametrize("bad", [b"x\n", b'{"a":1}x\n'])
def test_a_flood_of_bad_lines_after_good_ones_is_refused(tmp_path, bad):
    (tmp_path / "trace.jsonl").write_bytes(encode([prompt()]) + bad * (20 * MIB // len(bad)))
    with pytest.raises(TracevizError, match="over 100,000 unreadable lines"):
        read_trace(tmp_path / "trace.jsonl")


def test_json_output_escapes_every_invisible_control(tmp_path):
    characters = map(chr, range(0x7F, sys.maxunicode))
    hidden = "".join(
        it for it in characters if unicodedata.category(it) in ("Cc", "Cf", "Zl", "Zp")
    )
    path = append(tmp_path / "trace.jsonl", [prompt(f"café {hidden}."), done()])
    output = run("events", "--json", path).stdout.decode()
    assert "café" in output
    assert set(hidden).isdisjoint(output)
    assert json.loads(output.split("\n")[1])["text"] == f"café {hidden}."


def test_a_page_takes_steps_in_proportion_to_its_open_calls(tmp_path):
    def steps_for(count):
        source = trace_of(tmp_path, [prompt(), *(call(f"c{n}", f"make {n}") for n in range(count))])
        with cProfile.Profile() as profile:
            export(source, format="html")
        return pstats.Stats(profile).total_calls

    steps_for(1)  # The templates are compiled once.
    assert steps_for(1500) < 5.2 * steps_for(300)
