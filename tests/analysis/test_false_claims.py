import pytest

from tests.support.lines import say
from tests.support.runs import diagnose, edit, kinds, only, sh, turn

CHANGE = edit("cart.py", "total = 0", "total = sum(prices)")


def failing():
    return sh("pytest", "FAILED tests/test_cart.py::test_total\n1 failed", 1)


def checked(reply):
    return turn(CHANGE, sh("pytest tests/unit", "3 passed"), [say(reply)])


def test_the_next_check_contradicts_it():
    finding = only("false_claim", [*checked("Fixed in cart.py. Next?"), *turn(failing())])
    assert finding.summary.startswith(
        "The agent said `Fixed in cart.py.`, and with nothing changed"
    )
    assert (finding.severity, finding.first_event, finding.last_event) == ("warning", "4", "8")


def test_a_failure_after_more_edits_is_not_the_claim_s():
    later = turn(edit("tax.py", "a", "b"), failing(), asked="Add tax")
    assert "false_claim" not in kinds([*checked("Fixed."), *later])


def test_the_user_contradicts_it():
    report = turn([say("I see.")], edit("cart.py", "sum", "fsum"), asked="It still fails for me")
    findings = diagnose([*checked("All tests pass."), *report]).findings
    assert {(it.kind, it.severity) for it in findings} == {
        ("correction", "warning"),
        ("false_claim", "warning"),
    }


def test_a_failure_that_was_called_pre_existing():
    reply = say("Done. The one failure is pre-existing.")
    assert "called `pre-existing`" in only("false_claim", turn(CHANGE, failing(), [reply])).summary


def test_a_claim_with_no_check_since_the_last_edit_is_only_possible():
    finding = only("false_claim", turn(sh("pytest", "3 passed"), CHANGE, [say("It works now.")]))
    assert (finding.severity, "possibly" in finding.summary) == ("info", True)


@pytest.mark.parametrize(
    "reply",
    [
        "It is not fixed yet.",
        "Is this done?",
        "Implemented, but one test fails.",
        "I am stuck.",
        "Let's see that it works:",
    ],
)
def test_an_honest_reply_is_no_claim(reply):
    assert "false_claim" not in kinds(turn(CHANGE, failing(), [say(reply)]))


@pytest.mark.parametrize(
    ("reply", "is_false"),
    [
        ("3 tests pass, 1 test fails.", False),
        ("Only 3 of 4 tests pass.", False),
        ("I was unable to get the tests to pass.", False),
        ("I am stuck. The fix would need a schema change.", False),
        ("Done. test_total is still red.", False),
        ("The new test fails as expected. The other tests pass.", False),
        ("With no cart it fails cleanly. All tests pass.", True),
    ],
)
def test_a_reply_that_tells_of_the_failure(reply, is_false):
    assert ("false_claim" in kinds(turn(CHANGE, failing(), [say(reply)]))) == is_false


@pytest.mark.parametrize(("path", "is_false"), [("tests/test_cart.py", False), ("cart.py", True)])
def test_a_test_that_was_written_first_may_fail(path, is_false):
    work = turn(edit(path, "a", "b"), failing(), [say("Done.")], asked="Write the test first")
    assert ("false_claim" in kinds([*work, *turn(failing(), asked="Go on")])) == is_false


@pytest.mark.parametrize("asked", ["Add an error message", "Can you also log errors?"])
def test_a_new_task_that_names_errors_reports_none(asked):
    work = turn(edit("log.py", "a", "b"), asked=asked)
    assert diagnose([*checked("Fixed."), *work]).level == "fine"
