import json

import pytest

from tests.support.lines import append, encode, line, prompt
from tests.support.places import CORPUS, SAMPLES, needs_corpus
from tests.support.processes import run, run_json
from tests.support.runs import red_green_rounds, sh, stuck_rounds, turn
from traceviz.reading import Reading
from traceviz.watch.source import open_source


@pytest.mark.parametrize(
    ("work", "code"),
    [(red_green_rounds(3), 0), (sh("pytest", "1 failed", 1), 1), (stuck_rounds(9), 2)],
)
def test_check_exits_with_the_level(tmp_path, work, code):
    (tmp_path / "t").write_bytes(encode(turn(work)))
    assert run("diagnose", tmp_path / "t", "--check").returncode == code
    assert run("diagnose", tmp_path / "t").returncode == 0


def test_a_file_that_cannot_be_read_is_no_level(tmp_path):
    assert run("diagnose", tmp_path / "absent", "--check").returncode == 3


def test_findings_come_first_and_then_the_scores(tmp_path):
    (tmp_path / "t").write_bytes(encode(turn(stuck_rounds(9))))
    text = run("diagnose", tmp_path / "t").stdout.decode()
    parts = [
        "CRITICAL loop, events 2 to 26",
        "Try: ",
        "Health ",
        "4 of 5 measured",
        "stuck",
        "Degradation ",
    ]
    assert [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)


def test_json():
    [diagnosis] = run_json("diagnose", SAMPLES / "SHOP-219")
    [hang] = diagnosis["findings"]
    assert (hang["kind"], hang["firstEvent"], hang["timeLostMs"]) == ("hang", "6", 1_810_900)
    assert "waiting for a lock" in hang["evidence"]
    assert (diagnosis["health"]["score"], diagnosis["level"]) == (None, "critical")


# Every finding on the real corpus, each checked against its transcript.
KNOWN = {
    "v1.0.98-inline-sidechains.jsonl": [
        *(("loop", "14.65"), ("unresolved_failure", "14.71")),
        *(("blind_retry", "8.24"), ("blind_retry", "9.27")),
    ],
    "rollout-v0.147.0-code-mode.jsonl": [("hang", "5")],
    "lorenz/codex": [("hang", "26")],
    "lorenz/ensemble": [("unresolved_failure", "11"), ("unresolved_failure", "13")],
}


@needs_corpus
def test_the_real_corpus_has_these_findings_and_no_others():
    for name in json.loads((CORPUS / "expected.json").read_bytes()):
        findings = Reading(open_source(CORPUS / name)).diagnosis().findings
        expected = next((found for part, found in KNOWN.items() if part in name), [])
        assert [(each.kind, each.first_event) for each in findings] == expected, name


def test_a_run_that_failed_is_said_to_even_with_no_finding(private_home):
    path = private_home / ".traceviz/issues/acp-s1/trace.jsonl"
    append(path, [prompt(), line("turn_failed", "API error")])
    assert b"The run failed; `traceviz events --errors`" in run("diagnose", path).stdout
    assert f"did you mean {path.parent}?" in run("diagnose", "s1").stderr.decode()
