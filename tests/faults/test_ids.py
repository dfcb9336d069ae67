"""No id, however it is spelled, reaches a file outside the trace folder."""

import json
import os
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import quote, unquote

import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.faults.effort import scaled
from tests.faults.runs import scratch_folder
from tests.support import claude, codex
from tests.support.lines import append, line, prompt
from tests.support.processes import PATIENCE_S
from traceviz import TraceEmitter, TracevizError
from traceviz.agents.claude.hooks.recorder import record
from traceviz.cli import traceviz

PIECES = [
    *("..", "../", "/..", ".", "/", "\\", "..\\", "%2F", "%2e%2e", "%", "~", "C:", "．．", "∕"),
    *("\0", "\n", " ", "?", "#", "😀", "\udc80", "outside", "trace.jsonl", "x" * 250),
]
# Too few to climb out of the test's own folder, should one of them ever be obeyed.
ids = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
DEEP = "a/b/c/d"


def command(*arguments):
    finished = CliRunner().invoke(traceviz, list(map(str, arguments)))
    if finished.exception and finished.exit_code != 2:
        raise finished.exception


def by_emitter(issue_id, folder, _):
    with TraceEmitter(folder) as emitter:
        emitter.clear(issue_id)
        emitter.emit(issue_id, issue_id, line("stderr", "x"))
        emitter.drain()


def by_emit(issue_id, folder, source):
    own_input = os.dup(0)
    with append(source, [prompt()]).open() as given:
        os.dup2(given.fileno(), 0)
    try:
        command("emit", "--dir", folder, "--issue", issue_id)
    finally:
        os.dup2(own_input, 0)
        os.close(own_input)


def by_hook(issue_id, folder, _):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": issue_id, "prompt": "Go"}
    record(json.dumps(payload).encode(), str(folder), None)


def by_import_option(issue_id, folder, source):
    command(
        "import", claude.write(source, [claude.user("Go")]), "--dir", folder, "--issue", issue_id
    )


def by_claude_s_id(issue_id, folder, source):
    command("import", claude.write(source, [claude.user("Go")], session=issue_id), "--dir", folder)


def by_codex_s_id(issue_id, folder, source):
    records = [codex.meta(issue_id), codex.message("user", "Go")]
    command("import", codex.write(source, records), "--dir", folder)


@pytest.mark.parametrize(
    "write", [by_emitter, by_emit, by_hook, by_import_option, by_claude_s_id, by_codex_s_id]
)
@settings(max_examples=scaled(20))
@given(ids)
@example("plain")
@example("..")
@example("../outside")
def test_a_writer_makes_one_folder_inside_or_refuses(write, issue_id):
    with scratch_folder() as root:
        folder, source = root / DEEP / "traces", root / "source.jsonl"
        outside = append(folder.parent / "outside" / "trace.jsonl", [prompt()])
        before, content = {*root.rglob("*"), folder, source}, outside.read_bytes()
        with suppress(TracevizError):
            write(issue_id, folder, source)
        made = set(root.rglob("*")) - before
        assert all(folder in (path.parent, path.parent.parent) for path in made)
        assert outside.read_bytes() == content
        traces = [path for path in made if path.name == "trace.jsonl" and path.is_file()]
        assert traces or issue_id not in ("plain", "../outside")
        for trace in traces:
            assert (
                unquote(trace.parent.name)
                == json.loads(trace.read_text().split("\n")[0])["issueId"]
            )


def test_no_route_finds_a_trace_outside(tmp_path, start_server):
    folder = tmp_path / DEEP / "traces"
    append(folder / "inside" / "trace.jsonl", [prompt()], "inside")
    for place in (folder.parent, folder.parent / "outside"):
        append(place / "trace.jsonl", [prompt()], "outside")
    port = start_server("serve", folder).port
    routes = [f"/api/v1/tickets/{{}}/{end}" for end in ("events", "stats", "diagnosis")]
    routes += [f"/page/{end}?trace={{}}&row=0&rows=0&q=x" for end in ("rows", "body", "text")]
    routes += ["/page/search?trace={}&q=x", "/page/export?trace={}"]

    def status_of(path):
        # Other clients would tidy the dots away.
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
        connection.request("GET", path, headers={"Traceviz-Options": "{}"})
        response = connection.getresponse()
        response.read()
        connection.close()
        return response.status

    @settings(max_examples=scaled(12))
    @given(ids, st.sampled_from(["", "/\\%"]))
    @example("../outside", "/")
    @example(str(folder.parent / "outside"), "")
    def check(issue_id, left_plain):
        spelled = quote(issue_id, safe=left_plain, errors="surrogateescape")
        for route in [*routes, "/static/{}"]:
            assert status_of(route.format(spelled)) in (400, 404)

    assert {status_of(route.format("inside")) for route in routes} == {200}
    check()
