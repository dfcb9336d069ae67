import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from types import MappingProxyType

import msgspec
import pytest

from tests.capture.support import note
from tests.redaction.planted import GITHUB_TOKEN
from traceviz import TraceUpdate
from traceviz.agents.json_lines import load_object
from traceviz.capture.envelope import InvalidUpdate
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.limits import MAX_LINE_BYTES, MAX_NESTING
from traceviz.redaction.redactor import Redactor


def encode(update):
    return encode_line("7", "APP-7", update, Redactor())


def line(update):
    return json.loads(encode(update))


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


def test_a_line_has_the_nine_keys_in_order_and_then_ours():
    update = {"traceviz": {"agent": "a"}, "executorPid": 42, "timestamp": None, "type": "stderr"}
    assert encode({**update, "issueId": "other"}) == (
        b'{"type":"stderr","issueId":"7","issueIdentifier":"APP-7","timestamp":null,'
        b'"message":null,"usage":null,"workspacePath":null,"sessionId":null,"executorPid":"42",'
        b'"traceviz":{"version":1,"agent":"a"}}'
    )


def test_a_typed_update_and_a_mapping_give_the_same_line():
    fields = {"type": "stderr", "timestamp": "2026-01-02T03:04:05Z", "usage": {"inputTokens": 1}}
    typed = TraceUpdate(**fields, session_id="s", workspace_path="/w")
    mapping = MappingProxyType({**fields, "sessionId": "s", "workspacePath": Path("/w")})
    assert encode(typed) == encode(mapping)
    assert line(typed).items() >= fields.items()


@pytest.mark.parametrize("update", [note("a"), TraceUpdate(type="stderr")])
def test_an_update_without_a_timestamp_is_stamped(update):
    before = datetime.now(UTC) - timedelta(milliseconds=1)
    stamp = line(update)["timestamp"]
    assert before <= datetime.fromisoformat(stamp) <= datetime.now(UTC)
    assert stamp.endswith("Z")


def test_json_that_is_already_encoded_stays_on_one_line():
    assert b'"message":[1,2]' in encode(note(msgspec.Raw(b"[1,\n2]")))


def test_a_datetime_is_stored_in_utc():
    moment = datetime(2026, 1, 2, 5, 4, 5, 678900, timezone(timedelta(hours=2)))
    assert line(note("a", timestamp=moment))["timestamp"] == "2026-01-02T03:04:05.678Z"


def test_half_an_emoji_survives_as_an_escape_even_beside_a_secret():
    data = encode(note([f"é {GITHUB_TOKEN} \ud83d", float("nan")]))
    assert '["é [REDACTED:github-token] \\ud83d",null]'.encode() in data


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        ("text", "Expected `object`"),
        ({}, "`type`"),
        ({"type": ""}, "`type` is empty"),
        (note("a", sessionId=1), "sessionId"),
        (note("a", timestamp="yesterday"), "ISO 8601"),
        (note("a", usage={"inputTokens": "many"}), "inputTokens"),
        (note("a", usage={"inputTokens": -1}), "inputTokens"),
        (note("a", workspacePath=1), "workspacePath"),
        (note("a", traceviz={"title": 1}), "title"),
        (note("a", traceviz={"version": 2}), "version"),
    ],
)
def test_a_malformed_update_is_refused_with_its_cause(update, cause):
    with pytest.raises(InvalidUpdate, match=cause):
        encode(update)


def test_the_deepest_line_that_is_written_can_be_read():
    assert load_object(encode(note(nested(MAX_NESTING - 1))))["type"] == "stderr"


@pytest.mark.parametrize("depth", [MAX_NESTING, 5000])
def test_a_deeper_line_is_not_written(depth):
    with pytest.raises(UnwritableUpdate, match="nested"):
        encode(note(nested(depth)))


def test_a_line_too_long_to_read_is_not_written():
    with pytest.raises(UnwritableUpdate, match="longer than"):
        encode(note("a" * MAX_LINE_BYTES))


def test_one_line_can_be_appended_without_loading_the_emitter(tmp_path):
    program = """
import pathlib, sys
from traceviz.capture import files, lines
from traceviz.redaction.redactor import Redactor
line = lines.encode_line("A", "A", {"type": "stderr", "message": "Basic usage"}, Redactor())
files.append_lines(files.trace_path(pathlib.Path(sys.argv[1]), "A"), [line])
print(*{"click", "asyncio", "logging", "traceviz.capture.queue"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path]).strip() == b""
    assert b"Basic usage" in (tmp_path / "A" / "trace.jsonl").read_bytes()
