import gzip
import json
import os
import subprocess
import zipfile

import pytest

from tests.redaction.planted import GITHUB_TOKEN
from tests.support import claude
from tests.support.exports import readable, trace_of
from tests.support.lines import done, line, prompt, say
from tests.support.processes import run, run_json
from tests.support.runs import sh
from traceviz.cli import output as cli_output
from traceviz.export.formats import size_advice
from traceviz.export.options import Options

LORENZ_KEYS = {"type", "issueId", "issueIdentifier", "timestamp", "message", "usage"}


@pytest.fixture
def source(tmp_path):
    noise = line("stderr", "in /home/zelda/shop", None)
    return trace_of(tmp_path, [prompt(), *sh("env", f"A=1\nT={GITHUB_TOKEN}"), noise, done()])


def refusal(*arguments, **options):
    finished = run("export", *arguments, **options)
    assert finished.returncode != 0
    [message] = finished.stderr.decode().splitlines()
    return message


@pytest.mark.parametrize(
    "name", ["a.jsonl", "a.JSONL.gz", "a.zip", "a.jsonl.zip", "a.jsonl.gz.zip"]
)
def test_a_trace_opens_again_with_the_same_stats(source, tmp_path, name):
    finished = run("export", source, "-o", tmp_path / name)
    assert finished.stdout.decode().endswith("Redacted: github-token (1), home-folder (1).\n")
    assert run_json("stats", tmp_path / name) == run_json("stats", source)
    assert run_json("stats", "-", input=(tmp_path / name).read_bytes()) == run_json("stats", source)


def test_every_line_keeps_the_keys_that_lorenz_reads(source, tmp_path):
    chat = claude.write(tmp_path / "chat.jsonl", [claude.user("Go"), claude.assistant("Done")])
    for path in (source, chat):
        lines = run("export", path, "-o", "-", "--format", "jsonl").stdout.splitlines()
        assert all(json.loads(each).keys() >= LORENZ_KEYS for each in lines)
    assert len(lines) > 2


@pytest.mark.parametrize(
    ("name", "flags", "start"),
    [
        ("a.html", [], b"<!doctype html>"),
        ("a.md", [], b"## Agent run"),
        ("a.txt", ["--format", "md"], b"## Agent run"),
        ("a.json", ["--format", "otlp"], b'{"resourceSpans"'),
    ],
)
def test_the_name_or_the_flag_picks_the_format(source, tmp_path, name, flags, start):
    [told] = run_json("export", source, "-o", tmp_path / name, *flags)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert told["bytes"] == (tmp_path / name).stat().st_size
    assert told["removed"] == {"github-token": 1, "home-folder": 1}
    run("export", source, "-o", tmp_path / f"{name}.zip", *flags)
    archive = zipfile.ZipFile(tmp_path / f"{name}.zip")
    assert archive.read(*archive.namelist()).startswith(start)


def test_compressed_and_piped_input(source, tmp_path):
    run("export", "-", "-o", tmp_path / "a.jsonl", input=gzip.compress(source.read_bytes()))
    assert run_json("stats", tmp_path / "a.jsonl") == run_json("stats", source)


def test_no_redact_is_explicit_and_said(source, tmp_path):
    finished = run("export", source, "-o", tmp_path / "a.html", "--no-redact")
    assert finished.stdout.endswith(b"Not redacted.\n")
    text = readable((tmp_path / "a.html").read_bytes())
    assert GITHUB_TOKEN in text
    assert "Not redacted." in text


def test_a_dry_run_lists_each_hit_and_writes_nothing(source, tmp_path):
    finished = run("export", source, "-o", tmp_path / "a.html", "--dry-run")
    assert finished.stdout.decode().splitlines() == [
        "event 2 (Bash), rawOutput: github-token  T=[REDACTED:github-token]",
        "stderr line, text: home-folder  in ~/shop",
        "Nothing was written.",
        "Redacted: github-token (1), home-folder (1).",
    ]
    assert os.listdir(tmp_path) == [source.name]
    assert run_json("export", source, "--dry-run")[0]["hits"][0]["event"] == "2"


def test_a_dry_run_lists_secrets_before_personal_details(tmp_path):
    source = trace_of(tmp_path, [prompt("In /home/maria/shop"), say("Use DB_PASSWORD=hunter2x9Q")])
    first, second, *_ = run("export", source, "--dry-run").stdout.decode().splitlines()
    assert ("password" in first, "home-folder" in second) == (True, True)


def test_it_never_writes_over_an_input(source, tmp_path):
    before = source.read_bytes()
    (tmp_path / "link.jsonl").symlink_to(source)
    os.link(source, tmp_path / "hard.jsonl")
    for name in (source.name, "link.jsonl", "hard.jsonl"):
        assert "is an input of this export" in refusal(source, "-o", tmp_path / name)
    with source.open("rb") as stdin:
        assert "is an input" in refusal("-", "-o", source, stdin=stdin)
    assert source.read_bytes() == before

    chat = claude.write(tmp_path / f"{claude.SESSION}.jsonl", [claude.user("Go")])
    child = claude.write(tmp_path / "agent-a.jsonl", claude.of_agent("a", claude.user("Look")))
    assert "is an input" in refusal(chat, "-o", child)


def test_a_failed_export_leaves_the_old_file_and_no_other(source, tmp_path):
    out = tmp_path / "out" / "a.html"
    assert "cannot write" in refusal(source, "-o", out)
    out.parent.mkdir()
    out.write_text("old")
    assert "no finding 1" in refusal(source, "-o", out, "--finding", "1")
    assert [path.read_text() for path in out.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "Name a file with -o"),
        (["-o", "a.pdf"], "names no format"),
        (["-o", "a.md", "--redact-regex", "(?<=a)b"], "not a valid pattern"),
        (["-o", "a.md", "--redact", " "], "cannot be blank"),
        (["-o", "a.md", "--redact-regex", "a" * 10_001], "may have 10,000 characters"),
        (["-o", "a.md", "--redact", "a", "--no-redact"], "cannot go with"),
        (["-o", "a.md", "--content"], "--content is for"),
    ],
)
def test_a_mistake_is_one_line(source, tmp_path, flags, cause):
    assert cause in refusal(source, *flags, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert os.listdir(tmp_path) == [source.name]


def test_a_file_too_large_to_attach_comes_with_ways_to_narrow_it():
    assert size_advice(25_000_000, Options()) is None
    assert "--turns A:B" in size_advice(25_000_001, Options())
    assert "is also smaller" not in size_advice(10**8, Options(format="jsonl.gz"))


def test_progress_shows_only_once_the_work_is_long(capsys, monkeypatch):
    monkeypatch.setattr(cli_output.time, "monotonic", iter([0, 0.5, 2, 3, 8]).__next__)
    with cli_output.progress_line() as show:
        for done_so_far in (0.1, 0.2, 0.3, 0.4):
            show("Redacting", done_so_far)
    monkeypatch.undo()
    assert capsys.readouterr().err == "traceviz: redacting, 20%\ntraceviz: redacting, 40%\n"
