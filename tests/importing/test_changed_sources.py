"""Importing again after the agent went on in ways that are more than a plain append."""

import json

from tests.support.opencode import History
from tests.support.parsing import parse_file
from tests.support.processes import run_json


def imported(source, tmp_path):
    [told] = run_json("import", source, "--dir", tmp_path / "traces")
    return parse_file(tmp_path / "traces" / told["issueId"] / "trace.jsonl")


def test_a_stored_session_that_was_renamed(tmp_path):
    history, path = History(), tmp_path / "opencode.db"
    session = history.session(title="New session - 2026-03-02T09:00:00.000Z")
    session.prompt("Go")
    done = len(list(history.statements()))
    assert imported(history.to_database(path), tmp_path).stats["title"] == "Go"
    session.change(title="A fine title")
    session.answer("Done")
    copy = imported(history.to_database(path, done), tmp_path)
    assert (copy.stats["title"], copy.prompts, copy.replies) == ("A fine title", ["Go"], ["Done"])


def test_a_last_line_whose_thought_is_older_than_its_reply(tmp_path):
    thought = {"subject": "Hmm", "timestamp": "2026-03-02T09:00:02Z"}
    records = [
        {"sessionId": "abc", "projectHash": "0", "startTime": "2026-03-02T09:00:00Z"},
        {"id": "1", "type": "user", "content": "Go", "timestamp": "2026-03-02T09:00:01Z"},
        {"id": "2", "type": "gemini", "content": "Done", "timestamp": "2026-03-02T09:00:09Z"}
        | {"thoughts": [thought]},
    ]
    path = tmp_path / "session-a.jsonl"
    path.write_text("".join(f"{json.dumps(it)}\n" for it in records))
    assert imported(path, tmp_path).events == imported(path, tmp_path).events != []
