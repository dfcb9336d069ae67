"""Forwarding a session that several files hold: each turn goes once."""

import pytest

from tests.export.otlp.receiver import of_kind
from tests.support import claude
from tests.support.copies import HOOKED, A, B, ago, hook_turn, recording, transcript, turn
from tests.support.processes import eventually, run_json

ENDED = claude.system("turn_duration", durationMs=1)


@pytest.fixture
def sent(receiver, tmp_path):
    """Gives the turns sent so far. A turn that is written last shows that no other is to come."""
    marks = []

    def turns():
        marks.append(mark := f"mark-{len(marks)}")
        recording(tmp_path, mark, ["s1"])

        def so_far():
            spans = of_kind(receiver.spans, "turn")
            return [(it["traceviz.issue.id"], it["traceviz.turn.number"]) for it in spans]

        eventually(lambda: (mark, 1) in so_far())
        return [it for it in so_far() if it[0] not in marks]

    return turns


def test_each_turn_goes_once_whichever_file_is_listed(receiver, start_server, tmp_path, sent):
    server = start_server("serve", tmp_path, "--otlp-endpoint", receiver.url)
    hook_turn(tmp_path, 1)
    assert eventually(sent) == [(HOOKED, 1)]
    path = transcript(tmp_path, [*turn(1), ENDED])
    assert sent() == [(HOOKED, 1)]
    transcript(tmp_path, [*turn(2), ENDED])
    hook_turn(tmp_path, 2)
    eventually(lambda: len(sent()) > 1)
    path.unlink()
    eventually(lambda: not server.get(f"/api/v1/tickets/{A}/exists").json()["exists"])
    hook_turn(tmp_path, 3)
    eventually(lambda: len(sent()) > 2)
    assert sent() == [(HOOKED, 1), (A, 2), (HOOKED, 3)]


def test_an_import_sends_nothing_even_once_it_is_listed(receiver, start_server, tmp_path, sent):
    path = transcript(tmp_path, [*turn(1), ENDED])
    server = start_server("serve", tmp_path, "--otlp-endpoint", receiver.url)
    run_json("import", path, "--dir", tmp_path)
    assert sent() == []
    path.unlink()
    eventually(lambda: not server.get(f"/api/v1/tickets/{A}/exists").json()["exists"])
    transcript(tmp_path / "back", [*turn(1), ENDED])
    assert sent() == []


def test_a_fork_sends_only_its_own_turns(receiver, start_server, tmp_path, sent):
    start, history = ago(60), [*turn(1), ENDED]
    transcript(tmp_path, history, start=start)
    start_server("serve", tmp_path, "--otlp-endpoint", receiver.url)
    copied = [it | {"forkedFrom": {"sessionId": A}} for it in history]
    transcript(tmp_path, [*copied, *turn(2), ENDED], B, start=start, cwd="/work/shop/.worktrees/1")
    assert eventually(sent) == [(B, 2)]
    assert "/work/shop" in [it.attributes.get("traceviz.project") for it in receiver.spans]
