"""What holds for any run, in any format, once it is on the disk."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.faults.effort import scaled
from tests.faults.runs import FORMATS, PLAIN_TEXTS, append, runs, scratch_folder
from tests.redaction.planted import GITHUB_TOKEN, PASSWORD, pem
from tests.support.exports import export
from tests.support.lines import line
from tests.support.parsing import parse_bytes, parse_file
from traceviz import TraceEmitter
from traceviz.importing.importer import Importer
from traceviz.sources.source import open_source

pytestmark = pytest.mark.parametrize("form", FORMATS)

SECRETS = [
    f" {GITHUB_TOKEN} ",
    f' password="{PASSWORD}" ',
    json.dumps({"api_key": PASSWORD}),
    f" https://ada:{PASSWORD}@db.internal/ ",
    f"\n{pem()}\n",
    " /home/zelda/x zelda@example.org ",
]
SECRET_TEXTS = st.lists(PLAIN_TEXTS | st.sampled_from(SECRETS), max_size=3).map("".join)


def figures(path):
    """The stats, less what names the copy. Only an agent's own file can be resumed."""
    own = "issueId", "identifier", "format", "resumeCommand"
    return parse_file(path).stats | dict.fromkeys(own)


def import_into(trace, run, folder):
    source = open_source(folder / run.name)
    Importer(source, run.issue_id, "copy", trace, redact=True).catch_up(live=False)


def records_in(data):
    return [json.loads(each.decode()) for each in data.splitlines()]


@settings(max_examples=scaled(40))
@given(st.data())
def test_any_cutting_gives_the_same_events(form, data):
    content = data.draw(runs(form)).data
    whole = parse_bytes(content)
    assert whole.problems == []
    cuts = data.draw(st.lists(st.integers(0, len(content)), max_size=30))
    in_characters = [place for place, byte in enumerate(content) if byte >= 0x80]
    line_ends = [place + 1 for place, byte in enumerate(content) if byte == ord("\n")]
    for each in (cuts, in_characters, line_ends):
        assert parse_bytes(content, each) == whole


@settings(max_examples=scaled(30))
@given(st.data())
def test_an_export_keeps_the_stats(form, data):
    with scratch_folder() as folder:
        path = data.draw(runs(form)).save(folder / "source")
        append(folder / "copy.jsonl", export(path)[0])
        assert figures(folder / "copy.jsonl") == figures(path)


@settings(max_examples=scaled(30))
@given(st.data())
def test_a_copy_keeps_the_stats_and_an_import_resumes_from_any_byte(form, data):
    run = data.draw(runs(form))
    with scratch_folder() as folder:
        path, copy = run.save(folder), folder / "traces" / "copy" / "trace.jsonl"
        if form == "trace":  # It is copied by emitting its lines.
            with TraceEmitter(folder / "traces") as emitter:
                for record in records_in(run.data):
                    emitter.emit("copy", "copy", record)
                emitter.drain()
        else:
            import_into(copy, run, folder)
            whole = copy.read_bytes()
            copy.write_bytes(whole[: data.draw(st.integers(0, len(whole)))])
            import_into(copy, run, folder)
            assert copy.read_bytes() == whole
        assert figures(copy) == figures(path)


@settings(max_examples=scaled(20))
@given(st.data())
def test_the_emitter_s_redaction_keeps_json_valid_and_is_idempotent(form, data):
    def emitted(issue_id, updates):
        for update in updates:
            emitter.emit(issue_id, "T", update)
        emitter.drain()
        return emitter.trace_path(issue_id).read_bytes()

    records = records_in(data.draw(runs(form, SECRET_TEXTS)).data)
    updates = records if form == "trace" else [line("stderr", each) for each in records]
    with scratch_folder() as folder, TraceEmitter(folder) as emitter:
        once = emitted("T", updates)
        assert len(records_in(once)) == len(updates)
        assert GITHUB_TOKEN.encode() not in once
        assert PASSWORD.encode() not in once
        emitter.clear("T")
        assert emitted("T", records_in(once)) == once


@settings(max_examples=scaled(20))
@given(st.data())
def test_an_export_s_redaction_keeps_json_valid_and_is_idempotent(form, data):
    with scratch_folder() as folder:
        path = data.draw(runs(form, SECRET_TEXTS)).save(folder / "source")
        once = export(path)[0]
        for secret in (GITHUB_TOKEN, PASSWORD, "zelda"):
            assert secret.encode() not in once
        append(folder / "once.jsonl", once)
        assert figures(folder / "once.jsonl")["unreadableLines"] == 0
        assert records_in(export(folder / "once.jsonl")[0]) == records_in(once)
