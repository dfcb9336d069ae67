"""Prompts, turns and tokens, and fields of a wrong type."""

import copy
import json

import pytest

from tests.support.atif import agent, call, parse, result, system, user, write
from tests.support.parsing import parse_both_ways, parse_file
from tests.support.places import FIXTURES
from traceviz.run import Run
from traceviz.sources.source import open_source

TRIAL = next((FIXTURES / "atif" / "home").rglob("trajectory.json"))


@pytest.mark.parametrize(
    ("by", "injected"),
    [
        ("claude-code", "<system-reminder>Be brief</system-reminder>"),
        ("claude-code", "This session is being continued from a previous conversation. So far"),
        ("codex", "<environment_context>\n</environment_context>"),
        ("gemini-cli", ""),
        ("gemini-cli", "<session_context>\nToday</session_context>"),
        ("terminus-2", "Here are the answers the other agent provided.\n\n1. Yes"),
    ],
)
def test_a_program_s_text_is_no_prompt(tmp_path, by, injected):
    story = parse(tmp_path, user("Go"), user(injected), agent("Done"), by=by)
    assert (story.prompts, story.stats["totalTurns"]) == (["Go"], 1)


@pytest.mark.parametrize(
    ("by", "step", "ending"),
    [
        ("claude-code", user("[Request interrupted by user]"), "cancelled"),
        ("claude-code", agent("API Error: 529", model_name="<synthetic>"), "failed"),
        ("codex", user("<turn_aborted>\nStopped</turn_aborted>"), "cancelled"),
        ("codex", system("<turn_aborted>\nStopped</turn_aborted>"), "cancelled"),
        ("pi", agent("So", extra={"stop_reason": "aborted"}), "cancelled"),
        ("openhands", agent("", [call("f", "finish")]), "completed"),
    ],
)
def test_how_a_turn_ends(tmp_path, by, step, ending):
    assert parse(tmp_path, user("Go"), step, by=by).endings == [ending]


def test_a_command_s_expansion_is_part_of_its_turn(tmp_path):
    command = user("<command-message>init</command-message><command-name>/init</command-name>")
    story = parse(tmp_path, command, user("Study the code"), agent("Done"), by="claude-code")
    assert [it.get("origin") for it in story.of_kind("message")] == [None, "generated", None]
    assert story.stats["totalTurns"] == 1


def test_a_prompt_interrupts_only_a_call_with_no_result(tmp_path):
    answered, cut = (
        agent("", [call("a", "bash")], [result("a", "")]),
        agent("", [call("b", "bash")]),
    )
    story = parse(tmp_path, user("One"), answered, user("Two"), cut, user("Three"))
    assert story.endings == ["completed", "interrupted"]


def test_a_prompt_after_a_stopped_call_follows_an_interrupt(tmp_path):
    step = agent("", [call("a", "bash")], [result("a", "Command aborted", is_error=True)])
    assert parse(tmp_path, user("One"), step, user("Two"), by="pi").endings == ["cancelled"]


def test_parts_are_joined_and_an_image_is_named(tmp_path):
    image = {"type": "image", "source": {"media_type": "image/png", "path": "shot.png"}}
    story = parse(tmp_path, user([{"type": "text", "text": "Look"}, image]))
    assert story.prompts == ["Look\n\n[image: shot.png]"]


def test_totals_count_only_where_no_step_has_tokens(tmp_path):
    totals = {"total_prompt_tokens": 900, "total_completion_tokens": 90, "total_cost_usd": "2"}
    story = parse(tmp_path, user("Go"), agent("Done", tokens=(100, 10)), final_metrics=totals)
    assert (story.tokens, story.stats["costUsd"]) == ((100, 10), 2)
    assert parse(tmp_path, user("Go"), agent("Done"), final_metrics=totals).tokens == (900, 90)
    assert parse(tmp_path, user("Go"), agent("Done")).tokens == (None, None)


def test_copied_context_counts_for_nothing(tmp_path):
    copied = agent("Old", [call("a", "bash")], [result("a", "")], (5, 5), is_copied_context=True)
    story = parse(tmp_path, system("Rules"), copied, user("Go"), agent("New", tokens=(1, 1)))
    assert (story.replies, story.calls, story.tokens) == (["New"], [], (1, 1))


def test_its_lines_give_the_same_however_they_are_cut():
    lines = open_source(TRIAL).store.read(0, 10**6)
    assert len(parse_both_ways(lines).calls) == len(parse_file(TRIAL).calls) > 0


def places_in(value, path=()):
    items = value.items() if type(value) is dict else enumerate(value)
    for key, item in items:
        yield (*path, key)
        if type(item) in (dict, list):
            yield from places_in(item, (*path, key))


@pytest.mark.parametrize("wrong", [None, 7, "text", [[]], {"a": {}}], ids=repr)
def test_a_field_of_a_wrong_type_costs_at_most_its_own_step(tmp_path, wrong):
    whole = json.loads(TRIAL.read_bytes())
    for *way, last in places_in(whole):
        if not way and last in ("schema_version", "steps"):
            continue
        holder = document = copy.deepcopy(whole)
        for key in way:
            holder = holder[key]
        holder[last] = wrong
        story = parse_file(write(tmp_path / "trajectory.json", document))
        is_count = str(last).endswith(("_tokens", "_usd"))
        assert len(story.problems) <= is_count, (way, last)
        assert story.stats["toolCalls"] >= 5, (way, last)


@pytest.mark.parametrize("lost", ["n/a", None])
def test_the_total_makes_up_for_a_step_s_lost_cost(tmp_path, lost):
    steps = [agent("On", metrics={"prompt_tokens": 9, "cost_usd": it}) for it in (0.25, lost)]
    story = parse(tmp_path, user("Go"), *steps, final_metrics={"total_cost_usd": 0.75})
    assert story.stats["costUsd"] == 0.75


def test_a_cost_that_is_no_number_is_announced(tmp_path):
    step = agent("On", metrics={"prompt_tokens": 9, "cost_usd": "n/a"})
    story = parse(tmp_path, user("Go"), step)
    [problem] = story.problems
    assert problem.endswith("a cost is not an amount of dollars, and is left out")
    assert story.tokens == (9, 0)


def marked(part, **marks):
    return part | {"extra": {"traceviz": marks}}


def at(second):
    return f"2026-03-02T09:00:{second:02}.000Z"


def test_an_export_s_message_has_its_own_times(tmp_path):
    step = agent("Done", reasoning_content="Easy", timestamp=at(1))
    parse(tmp_path, marked(step, thoughtEnd=at(3), messageTime=at(4), messageEnd=at(6)))
    events = Run.open(tmp_path / "trajectory.json").events
    assert [(it.time.second, it.end.second) for it in events] == [(1, 3), (4, 6)]


def test_an_export_s_result_follows_what_was_typed_while_its_call_ran(tmp_path):
    calls = [marked(call(name, "Bash"), time=at(1)) for name in "ab"]
    results = [marked(result("a", ""), time=at(2)), marked(result("b", ""), time=at(9))]
    story = parse(
        tmp_path,
        marked(agent("", calls, results, timestamp=at(1))),
        marked(user("Not that one", timestamp=at(5)), origin="queued"),
    )
    quick, slow, typed = Run.open(tmp_path / "trajectory.json").events
    assert quick.stop < typed.stop < slow.stop
    assert [it["status"] for it in story.calls] == ["completed"] * 2
