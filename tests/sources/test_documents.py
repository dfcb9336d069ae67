"""A run that is one JSON document: as people save it, damaged, too large, and rewritten."""

import gzip
import json

import pytest

from tests.support.parsing import parse_file
from tests.support.places import FIXTURES
from tests.support.processes import eventually, run, run_json
from traceviz import TracevizError
from traceviz.limits import MAX_DOCUMENT_BYTES
from traceviz.run import Run
from traceviz.sources.discovery import runs_in
from traceviz.sources.signature import Replaced
from traceviz.sources.tail import tail_of

SAVED = (FIXTURES / "gemini-cli/single-document.json").read_bytes()


def session(*prompts):
    messages = [
        {"id": f"m{n}", "timestamp": f"2026-03-02T09:00:0{n}Z", "type": "user", "content": text}
        for n, text in enumerate(prompts)
    ]
    header = {"sessionId": "s1", "projectHash": "ab", "startTime": "2026-03-02T09:00:00Z"}
    return json.dumps(header | {"messages": messages}, indent=2)


def prompts_of(followed):
    return [it.preview for it in followed.events if it.kind == "message"]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: json.dumps(json.loads(data)).encode(),
        lambda data: json.dumps(json.loads(data), sort_keys=True, indent="\t").encode(),
        gzip.compress,
    ],
    ids=["Notepad", "one line", "sorted", "gzip"],
)
def test_it_reads_the_same_however_it_was_saved(save, tmp_path):
    (tmp_path / "a.json").write_bytes(SAVED)
    (tmp_path / "b.txt").write_bytes(save(SAVED))
    clean, saved = parse_file(tmp_path / "a.json"), parse_file(tmp_path / "b.txt")
    assert saved.events == clean.events != []
    assert run_json("stats", "-", input=save(SAVED))[0]["tokenUsage"] == clean.stats["tokenUsage"]


def test_a_lone_surrogate_costs_nothing(tmp_path):
    (tmp_path / "a.json").write_text(session("half \ud83d of it"))
    assert parse_file(tmp_path / "a.json").prompts == ["half \ufffd of it"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (SAVED[:900], "the document is cut off"),
        (SAVED.replace(b'"main",', b'"main"'), "the document is not valid JSON at line 5"),
        (SAVED.replace(b"docs", b"d\xe9cs"), "not UTF-8"),
        (SAVED.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_a_damaged_one_is_refused_with_the_cause(data, cause, tmp_path):
    (tmp_path / "a.json").write_bytes(data)
    with pytest.raises(TracevizError, match=cause):
        Run.open(tmp_path / "a.json")


def test_one_past_the_limit_is_refused_and_listed_as_unreadable(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.write(SAVED)
        file.truncate(MAX_DOCUMENT_BYTES + 1)
    assert b"limited to 128 MiB" in run("stats", tmp_path / "a.json").stderr
    assert [it["status"] for it in run_json("status", tmp_path)[0]["traces"]] == ["unreadable"]


def test_a_folder_lists_no_other_json_and_prefers_a_copy_in_lines(tmp_path):
    (tmp_path / "package.json").write_text('{\n "name": "shop"\n}')
    (tmp_path / "session-1.json").write_text(session("One"))
    assert [it.path for it in runs_in([tmp_path]).values()] == [str(tmp_path / "session-1.json")]
    (tmp_path / "session-1.jsonl").write_bytes(
        (FIXTURES / "gemini-cli/rewind-and-compression.jsonl").read_bytes()
    )
    assert [it.path for it in runs_in([tmp_path]).values()] == [str(tmp_path / "session-1.jsonl")]


def test_a_rewrite_that_adds_is_an_append_and_any_other_starts_over(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(session("One"))
    followed = Run(tail_of(str(path)))
    followed.read()
    path.write_text(session("One", "Two")[:-40])
    followed.read()
    assert (prompts_of(followed), followed.losses()) == (["One"], ["the document is cut off"])
    path.write_text(session("One", "Two"))
    followed.read()
    assert (prompts_of(followed), followed.losses()) == (["One", "Two"], [])
    path.write_text(session("Three"))
    with pytest.raises(Replaced):
        followed.read()


@pytest.mark.parametrize("command", ["view", "serve"])
def test_a_server_follows_its_rewrites(command, tmp_path, start_server):
    path = tmp_path / "a.json"
    path.write_text(session("One"))
    server = start_server(command, path if command == "view" else tmp_path)

    def shown():
        events = server.get("/api/v1/tickets/s1/events").json()["events"]
        return [it["text"] for it in events if it["kind"] == "message"]

    for prompts in (["One"], ["One", "Two"], ["Three"]):
        (tmp_path / "new").write_text(session(*prompts))
        (tmp_path / "new").replace(path)
        eventually(lambda: shown() == prompts)  # noqa: B023


def test_importing_it_again_adds_what_is_new(tmp_path):
    path = tmp_path / "a.json"
    for prompts in (["One"], ["One", "Two"]):
        path.write_text(session(*prompts))
        [imported] = run_json("import", path)
        assert parse_file(imported["path"]).prompts == prompts


def test_two_runs_that_were_given_one_id_are_both_imported(tmp_path):
    for number, prompt in enumerate(["One", "Two"]):
        document = json.loads(SAVED.replace(b"T09:", b"T1%d:" % number))
        document["messages"][0]["content"] = prompt
        (tmp_path / f"session-{number}.json").write_text(json.dumps(document))
    imported = run_json("import", tmp_path, "--all")
    assert sorted(parse_file(it["path"]).prompts[0] for it in imported) == ["One", "Two"]
