"""The hook's bounds on the time that it redacts for, and on the input that it reads."""

import json
import subprocess

import pytest

from tests.agents.claude.hooks.support import (
    call,
    encode,
    printed,
    prompt,
    read_only_trace,
    result,
    run_hook,
)
from tests.redaction.planted import noise
from tests.support.places import TRACEVIZ
from tests.support.processes import PATIENCE_S
from traceviz.agents.claude.hooks.error_log import log_path
from traceviz.agents.claude.hooks.shortening import shorten
from traceviz.agents.claude.hooks.standard_input import MAX_INPUT_BYTES
from traceviz.redaction.json_values import redact_value
from traceviz.redaction.redactor import Redactor

TOKEN = "ghp_" + noise(36)
DENSE = [f"password=Xk9mQ{number}vL2z" for number in range(300_000)]


@pytest.mark.parametrize(
    "response",
    [printed("\n".join(DENSE)), {"rows": DENSE}, dict(enumerate(DENSE))],
    ids=["text", "list", "object"],
)
def test_what_cannot_be_redacted_in_time_is_cut_and_announced(tmp_path, response):
    run_hook(result(call(command="cat"), response), "--dir", tmp_path, "--issue=T")
    stored = (tmp_path / "T" / "trace.jsonl").read_text()
    assert "Xk9mQ" not in stored
    assert "password=[REDACTED:" in stored
    assert "traceviz cut about" in stored
    trace = read_only_trace(tmp_path)
    assert [each["status"] for each in trace.calls] == ["completed"]
    assert [event["sort"] for event in trace.of_kind("notification")] == ["loss"]


def test_a_long_output_with_few_secrets_is_kept_whole(tmp_path):
    text = "an ordinary line\n" * 60_000
    run_hook(result(call(command="cat"), printed(text + TOKEN)), "--dir", tmp_path)
    assert read_only_trace(tmp_path).calls[0]["output"] == text + "[REDACTED:github-token]"


def test_no_cut_leaves_part_of_a_secret():
    for room in range(4000, 4000 + len(TOKEN) + 1):
        short = redact_value(shorten({"output": f"{TOKEN} " * 400}, room), Redactor())
        assert "ghp_" not in json.dumps(short)


def test_input_over_the_limit_is_announced_and_costs_no_earlier_payload(tmp_path):
    given = encode(prompt()) + b"\n" + encode(prompt("x" * MAX_INPUT_BYTES))
    assert b"longer than 64 MiB" in run_hook(given, "--dir", tmp_path).stderr
    trace = read_only_trace(tmp_path)
    assert b"Mend the till." in next(tmp_path.glob("*/trace.jsonl")).read_bytes()
    assert [event["sort"] for event in trace.of_kind("notification")] == ["loss"]


def test_input_without_end_is_given_up():
    with open("/dev/zero", "rb") as endless:
        subprocess.run([*TRACEVIZ, "hook"], stdin=endless, timeout=PATIENCE_S, check=True)
    assert "longer than" in log_path().read_text()


def test_a_payload_is_recorded_though_its_pipe_stays_open(tmp_path):
    with subprocess.Popen([*TRACEVIZ, "hook", "--dir", tmp_path], stdin=subprocess.PIPE) as hook:
        hook.stdin.write(encode(prompt()))
        hook.stdin.flush()
        assert hook.wait(PATIENCE_S) == 0
    assert b"Mend the till." in next(tmp_path.glob("*/trace.jsonl")).read_bytes()
