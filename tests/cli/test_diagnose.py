import pytest

from tests.support.lines import append, encode, line, prompt
from tests.support.places import SAMPLES
from tests.support.processes import run, run_json
from tests.support.runs import red_green_rounds, sh, stuck_rounds, turn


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


def test_a_run_that_failed_is_said_to_even_with_no_finding(private_home):
    path = private_home / ".traceviz/issues/acp-s1/trace.jsonl"
    append(path, [prompt(), line("turn_failed", "API error")])
    assert b"The run failed; `traceviz events --errors`" in run("diagnose", path).stdout
    assert f"did you mean {path.parent}?" in run("diagnose", "cp-s1").stderr.decode()
