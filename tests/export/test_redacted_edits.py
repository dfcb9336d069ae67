"""An edit that changed only what is redacted."""

import pytest

from tests.support import edits
from tests.support.exports import export, readable, trace_of
from tests.support.lines import done, edit, prompt
from tests.support.processes import run, run_json

A, B, C = ("ghp_" + part * 3 for part in ("Zq7Lm2Xv9Rt4", "Hb3Kd8Wn5Yc1", "Pj6Fs0Gu2Ve8"))


def key(letter):
    body = "".join(f"MIIE{letter}{number}vQIBADANBgkqhkiG9w0BAQEFAASC\n" for number in range(3))
    return f"-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n"


def counts(path):
    [changes], [diagnosis] = run_json("changes", path), run_json("diagnose", path)
    net = [(it["added"], it["removed"]) for it in changes["files"]]
    return net, diagnosis["work"]["linesAdded"], diagnosis["work"]["linesRemoved"]


@pytest.mark.parametrize(
    "texts",
    [
        [f"a = 1\ntoken = {it}\n" for it in (A, B)],
        [f"a = 1\ntoken = {it}\n" for it in (A, B, C)],
        [f"a = 1\n{key(it)}z = 1\n" for it in "xy"],
        [f"data = /home/{it}/.cache/x\n" for it in ("zelda", "ganon")],
        [f"token = {it}\n" for it in ("[REDACTED:github-token]", B)],
    ],
    ids=["token", "twice", "key", "home", "placeholder"],
)
def test_it_keeps_its_counts_and_says_so(tmp_path, texts):
    steps = [edit(f"e{n}", "app.ini", texts[n], texts[n + 1]) for n in range(len(texts) - 1)]
    source, copy = trace_of(tmp_path, [prompt(), *steps, done()]), tmp_path / "copy.jsonl"
    copy.write_bytes(export(source)[0])
    assert counts(copy) == counts(source)
    assert b"A redacted value changed." in run("changes", copy).stdout
    assert [it for it in (A, B, C, "MIIE", "zelda") if it in copy.read_text()] == []


@pytest.fixture
def transcript(tmp_path):
    before = f"a = 1\ntoken = {A}\nz = 1\n"
    return edits.session(tmp_path, edits.edit("app.ini", before, A, B))


def test_the_summary_and_each_part_of_the_page_say_so(transcript):
    assert b"+1 -1, a redacted value changed" in export(transcript, format="md")[0]
    page = readable(export(transcript, format="html")[0])
    assert ">a redacted value changed<" in page
    assert "app.ini (a redacted value changed)" in page
    assert "A redacted value changed." in page


@pytest.mark.parametrize("has_hunks", [True, False])
def test_an_import_keeps_the_counts_and_says_so(tmp_path, has_hunks):
    before = f"a = 1\ntoken = {A}\nz = 1\n" if has_hunks else None
    source = edits.session(tmp_path, edits.edit("app.ini", before, A, B))
    copy = run("import", source, "--dir", tmp_path / "traces").stdout.decode().strip()
    assert counts(copy) == counts(source) == ([(1, 1)], 1, 1)
    assert b"A redacted value changed." in run("changes", copy).stdout
    assert b"+1 -1, a redacted value changed" in run("events", copy).stdout


def test_an_edit_beside_a_secret_does_not_claim_to_change_it(tmp_path):
    change = edit("e", "app.ini", f"a = 1\ntoken = {A}\n", f"a = 2\ntoken = {A}\n")
    source = trace_of(tmp_path, [prompt(), change, done()])
    assert "redacted value changed" not in readable(export(source, format="html")[0])
