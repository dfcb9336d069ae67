"""Who said what, how turns end, and what they cost."""

import pytest

from tests.agents.pi import entries as pi
from tests.agents.pi.entries import assistant, call, message, result, tokens, user
from tests.benchmarks import pi_input
from tests.support.stories import story
from traceviz.run import Run
from traceviz.timeline.keep import Keep

WORK = [user("Go"), assistant(call("a", "ls")), result("a", "ls", "x")]


@pytest.mark.parametrize(
    ("reason", "error", "ending"),
    [
        ("stop", None, ("completed", "end_turn")),
        ("length", None, ("completed", "max_tokens")),
        ("aborted", "Operation aborted", ("cancelled", None)),
        ("error", "Request was aborted", ("cancelled", None)),
        ("error", "400 bad request", ("failed", None)),
    ],
)
def test_how_a_turn_ends(tell, reason, error, ending):
    last = tell(user("Go"), assistant("So", stopReason=reason, errorMessage=error)).events[-1]
    assert (last["sort"], last["stopReason"]) == ending


def test_a_retry_goes_on_with_the_turn(tell):
    stats = tell(user("Go"), assistant(stopReason="error"), assistant("Done")).stats
    assert (stats["totalTurns"], stats["status"]) == (1, "completed")


def test_a_message_that_steers_begins_no_turn(tell):
    told = tell(*WORK, user("Not there") | {"at": 6.01}, assistant("Right"))
    assert told.stats["totalTurns"] == 1
    assert [it.get("origin") for it in told.of_kind("message")] == [None, "queued", None]


def test_a_prompt_after_a_crash_begins_one(tell):
    assert tell(*WORK, user("Go on") | {"at": 60}, assistant("Done")).endings == [
        "interrupted",
        "completed",
    ]


@pytest.mark.parametrize(
    ("sent", "typed", "notice"),
    [
        (
            '<skill name="tidy" location="/s/SKILL.md">\nNever guess.\n</skill>\n\nthe cart',
            "/skill:tidy the cart",
            "Skill loaded: tidy",
        ),
        ('<file name="/a.md">\nNever guess.\n</file>\nSum up', "Sum up", "File attached: /a.md"),
    ],
)
def test_what_pi_adds_to_a_prompt_is_not_the_user_s(tell, sent, typed, notice):
    told = tell(user(sent))
    assert told.prompts == [typed]
    shown = [(it["text"], it["detail"]) for it in told.of_kind("notification")]
    assert shown == [(notice, "Never guess.")]


@pytest.mark.parametrize("shape", [{"type": "custom_message"}, message("hookMessage")])
def test_an_extension_s_message_is_no_prompt(tell, shape):
    said = {"customType": "ci", "content": "It broke", "display": True}
    entry = message("hookMessage", **said) if "message" in shape else shape | said
    told = tell(user("Go"), assistant("Done"), entry, assistant("Mending it"))
    assert (told.prompts, told.notices) == (["Go"], [("notice", "ci: It broke")])
    assert told.stats["totalTurns"] == 2


def test_the_user_s_own_command_is_no_call(tell):
    told = tell(message("bashExecution", command="false", output="", exitCode=1))
    [shown] = told.events
    assert (shown["text"], shown["exitCode"], told.stats["toolCalls"]) == ("! false", 1, 0)


def test_usage_counts_wherever_it_is(tell):
    cached = tokens(1, 2, 0.25, cacheRead=30, cacheWrite=400)
    others = [{"type": it, "usage": cached} for it in ("compaction", "branch_summary", "usage")]
    told = tell(user("Go"), assistant("Done", usage=cached), *others)
    assert (told.tokens, told.stats["cost"]["amount"]) == ((4 * 431, 8), 1.0)


def test_stats_alone_come_to_the_same_as_a_full_reading(path):
    pi_input.write(path, 1)
    assert Run.open(path, Keep.FIGURES).stats() == Run.open(path).stats()


def test_a_cost_of_zero_is_no_recorded_cost(tell):
    assert tell(user("Go"), assistant("Done", usage=tokens(cost=0))).stats["cost"] is None


def test_a_field_of_another_type_costs_nothing_else(tell):
    odd = assistant("Done", call("a", "ls"), usage=tokens() | {"cacheRead": "lots"}, model=[1])
    done = result("a", "ls", "x", details=["free", "form"])
    told = tell(user("Go"), {"type": "new", "name": 5, "message": 1}, odd, done)
    assert (told.replies, told.tokens) == (["Done"], (100, 10))
    assert told.problems == ["line 4: a token count is not a whole number, and is left out"]
    assert told.calls[0]["output"] == "x"


def test_the_output_of_json_mode(path):
    events = [
        {"type": kind, "message": entry["message"]}
        for entry in pi.chained([*WORK, assistant("Done")])
        for kind in ("message_start", "message_end", "turn_end")
    ]
    told = story(pi.write(path, [pi.header(), *events]))
    assert (told.replies, told.tokens, told.stats["toolCalls"]) == (["Done"], (200, 20), 1)


@pytest.mark.parametrize("cost", [{"total": "n/a"}, {"total": -1}, "free", [0.5]])
def test_a_cost_that_is_no_number_is_announced_and_the_tokens_are_estimated(tell, cost):
    told = tell(user("Go"), assistant("Done", usage=tokens() | {"cost": cost}))
    assert told.problems == ["line 3: a cost is not an amount of dollars, and is left out"]
    assert (told.stats["costUsd"], told.stats["costIsEstimate"]) == (0.00045, True)


def test_the_output_of_json_mode_has_its_compactions_and_other_requests(path):
    done = {"summary": "So far", "tokensBefore": 900, "usage": tokens(900, 9)}
    warmed = {"type": "usage", "id": "w", "model": pi.MODEL, "usage": tokens(50, 1)}
    events = [
        *({"type": "message_end", "message": it["message"]} for it in pi.chained(WORK)),
        {"type": "tool_execution_end", "result": {"usage": tokens()}},
        {"type": "tool_execution_end", "result": "odd"},
        {"type": "compaction_end", "aborted": True},
        {"type": "compaction_end", "result": done},
        {"type": "entry_appended", "entry": warmed},
    ]
    told = story(pi.write(path, [pi.header(), *events]))
    assert told.notices == [("compaction", "Context compacted at 900 tokens")]
    assert (told.tokens, told.problems) == ((1050, 20), [])


def test_a_subagent_that_the_user_stopped_is_no_fault_of_the_agent_s(tell):
    stopped = result("a", "subagent", "Agent toolUse: Error: Subagent was aborted\n\nSo far", True)
    assert tell(user("Go"), assistant(call("a", "subagent")), stopped).calls[0]["refused"]
