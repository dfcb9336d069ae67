import pytest

from tests.support import claude
from tests.support.claude import assistant, outcome, use, user
from tests.support.lines import done, line, prompt, say
from tests.support.runs import diagnose, edit, kinds, only, sh, turn
from tests.support.stories import diagnosis_of

FLOATS, DECIMALS = "total = sum(map(float, prices))", "total = sum(map(Decimal, prices))"
REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was "
    "a file edit, the new_string was NOT written to the file). To tell you how to proceed, the "
    "user said:\n"
)


def first_try(reply="I changed the sum."):
    return turn(edit("cart.py", "total = 0", FLOATS), [say(reply)])


def answer(asked, reply, old=FLOATS, new=DECIMALS, took=0):
    return turn([say(reply), took], edit("cart.py", old, new), asked=asked)


def test_a_correction_quotes_the_user_and_spans_the_wrong_work_and_its_rework():
    rework = answer("Are we sure floats are safe for money?", "You're right, my mistake.", took=60)
    finding = only("correction", [*first_try(), 3600, *rework])
    assert "`Are we sure floats are safe for money?`" in finding.summary
    assert (finding.first_event, finding.last_event, finding.files) == ("2", "8", ["cart.py"])
    # The hour in which the user was away is not lost.
    assert (finding.severity, finding.time_lost_ms // 10_000) == ("warning", 6)


def test_several_messages_about_one_fault_are_one_finding():
    again = answer("It is still wrong", "Sorry.", DECIMALS, "total = sum(in_cents(prices))")
    finding = only("correction", [*first_try(), *answer("That is wrong", "Sorry."), *again])
    assert (finding.rounds, finding.evidence.count("User: ")) == (2, 2)


def test_an_interrupt_and_rework_are_a_correction_in_any_language():
    stopped = [*first_try()[:-1], done(response={"stopReason": "cancelled"})]
    finding = only("correction", [*stopped, *answer("Geld niemals als Gleitkommazahl", "Gut.")])
    assert finding.severity == "warning"


def test_a_refusal_with_words_has_its_tokens(tmp_path):
    def change(call_id, text):
        return assistant(use(call_id, "Edit", file_path="/work/shop/a.py", new_string=text))

    records = [
        *(user("Sum the prices"), change("a", FLOATS)),
        outcome("a", f"{REFUSED}お金には小数を使わないでください。整数にしてください。", True),
        *(change("b", DECIMALS), outcome("b"), assistant("はい", stop="end_turn")),
    ]
    claude.write(path := tmp_path / "session.jsonl", records)
    [finding] = diagnosis_of(path).findings
    assert (finding.kind, finding.severity, finding.files) == ("correction", "warning", ["a.py"])
    assert finding.tokens_lost == 2 * 15


@pytest.mark.parametrize(
    "asked",
    [
        "Great. Now add a discount to it",
        "Make some small changes to every file",
        "Continuation guidance: the issue is still active. Do not stop unless a key is missing.",
    ],
)
def test_a_follow_up_that_rewrites_lines_is_no_warning(asked):
    assert diagnose([*first_try(), *answer(asked, "I made a change.")]).level == "fine"


def test_a_prompt_that_is_sent_again_in_other_words_is_no_correction():
    stopped = [prompt("Sum the prices"), done(response={"stopReason": "cancelled"})]
    work = turn(edit("cart.py", "0", FLOATS), sh("pytest"), asked="No wait, sum the net prices")
    assert kinds([*stopped, *work]) == []


def after_an_interrupt_and_an_api_error(first, second):
    stopped = [
        prompt("Run the soak test"),
        say("Running"),
        done(response={"stopReason": "cancelled"}),
    ]
    failed = [prompt(first), line("turn_failed", "API error 400")]
    return [*first_try(), *stopped, *failed, *turn([say("Both pass.")], asked=second)]


@pytest.mark.parametrize("second", ["Are the tests still green?", "Summarise what changed."])
def test_writing_again_after_an_api_error_is_no_correction(second):
    updates = after_an_interrupt_and_an_api_error("Summarise what changed.", second)
    assert not any("corrected" in it.summary for it in diagnose(updates).findings)
