"""Whatever words an agent has for its tools' inputs and errors, its runs are treated alike.

The runs are in pi's format, which passes a tool's input and its error on as they are.
"""

import shutil
from itertools import count

import pytest

from tests.agents.pi import entries as pi
from tests.support.lessons import learned
from tests.support.places import FIXTURES
from tests.support.processes import run_json
from tests.support.stories import diagnosis_of, kinds_found
from traceviz.analysis.actions import action_of
from traceviz.render.sections import sections_of
from traceviz.run import Run

_numbers = count(1)


def called(tool, output="ok", failed=False, **given):
    call_id = f"call_{next(_numbers):020}"
    return [pi.assistant(pi.call(call_id, tool, **given)), pi.result(call_id, tool, output, failed)]


def edited(path, old="a", new="b"):
    return called("edit", path=path, oldText=old, newText=new)


@pytest.fixture
def session(private_home):
    def write(*steps):
        name = f"{next(_numbers):08x}-0000-4000-8000-000000000001"
        entries = [pi.user("Work on the cart"), *(entry for step in steps for entry in step)]
        path = private_home / ".pi/agent/sessions/shop" / f"{name}.jsonl"
        return pi.write(path, [pi.header(id=name), *pi.chained(entries)])

    return write


@pytest.mark.parametrize(
    "given",
    [
        {"file_path": "x.py", "old_string": "a", "new_string": "b"},
        {"filePath": "x.py", "oldString": "a", "newString": "b"},
        {"path": "x.py", "old_str": "a", "new_str": "b"},
        {"path": "x.py", "oldText": "a", "newText": "b"},
        {"path": "x.py", "file_text": "b"},
    ],
)
def test_an_edit_shows_its_diff_and_not_the_same_again(session, given):
    run = Run.open(session(called("edit", **given)))
    [call] = run.timeline.calls.all
    sections = sections_of(call, run.bodies.of(call))
    assert [(it.name, it.added) for it in sections] == [("diff0", 1), ("output", None)]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("Failed to edit, 0 occurrences found for old_string in x.py.", "copy the old text"),
        ("Could not find oldString in the file. It must match exactly.", "copy the old text"),
        ("No match found", "copy the old text"),
        ("Failed to edit, Expected 1 occurrence but found 3 in x.py.", "only once"),
        ("Found 2 occurrences of the text in x.py. The text must be unique.", "only once"),
        ("Found 2 matches of the string to replace.", "only once"),
        ("Multiple matches found", "only once"),
        ("File /work/shop/x.py not found", "Do not guess a path"),
    ],
)
def test_a_failed_edit_gets_the_advice_for_its_trouble(session, error, advice):
    for _ in range(2):
        session(called("edit", error, True, path="x.py", oldText="a", newText="b"))
    [lesson] = learned("tool_error")
    assert advice in lesson.advice


def test_a_file_is_the_same_however_its_path_is_given(session):
    paths = "cart.py", "./cart.py", "/work/shop/cart.py"
    reads = [called("read", path=it) for it in paths]
    edits = [edited(paths[n % 3], *("ab", "ba")[n % 2]) for n in range(5)]
    found = diagnosis_of(session(*reads, *edits))
    assert (found.work.files_read, found.work.files_changed) == (1, 1)
    assert [it.kind for it in found.findings] == ["edit_churn"]


def test_a_retry_that_is_only_explained_anew_is_blind(session):
    given = {"path": "x.py", "old_string": "a", "new_string": "b"}
    tries = [called("edit", "No match", True, instruction=it, **given) for it in ("Fix", "Mend")]
    assert kinds_found(session(*tries)) == ["blind_retry"]


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("/home/kim/.agent/state/1/plan.md", True),
        ("/home/kim/.local/share/agent/plans/a.md", True),
        ("/home/kim/notes/plan.md", False),
    ],
)
def test_an_agent_s_own_plan_is_a_scratch_file(session, path, found):
    run = Run.open(session(edited(path)))
    [call] = run.timeline.calls.all
    assert action_of(call, run.bodies.of(call)).is_scratch == found


def test_an_agent_s_name_is_not_found_inside_another_s(session, private_home):
    session(called("ls"))
    shutil.copytree(FIXTURES / "copilot-cli/home", private_home, dirs_exist_ok=True)

    def agents(*options):
        return len(run_json("usage", "--by", "agent", *options)[0]["rows"])

    assert (agents(), agents("--agent", "pi"), agents("--agent", "copi")) == (2, 1, 1)
