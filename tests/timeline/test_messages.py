import pytest

from tests.support.lines import call, done, line, notify, prompt, result, say, think
from tests.support.parsing import parse

NOISE = [
    *("rate_limit", "session_started", "workspace_prepared", "process_exit", "stderr"),
    *("fs_write", "approval_auto_approved", "tool_input_auto_answered"),
]


def story(trace):
    return [(e["kind"], e["role"], e["text"]) for e in trace.of_kind("message", "thought")]


def test_chunks_coalesce_by_kind_and_role():
    asked = say("and you?", kind="user_message_chunk")
    trace = parse(prompt("Hi"), asked, think("Hm"), think("m."), say("Hel"), say("lo"))
    assert story(trace) == [
        ("message", "user", "Hi"),
        ("message", "user", "and you?"),
        ("thought", "agent", "Hmm."),
        ("message", "agent", "Hello"),
    ]


def test_a_new_message_id_starts_a_new_message():
    chunks = [say("a", messageId="1"), say("b", messageId="1"), say("c", messageId="2")]
    assert parse(*chunks).replies == ["ab", "c"]


def test_a_thought_and_a_reply_that_share_an_id_stay_apart():
    one = {"messageId": "m"}
    trace = parse(think("t1", **one), say("s1", **one), think("t2", **one), say("s2", **one))
    assert [text for *_, text in story(trace)] == ["t1t2", "s1s2"]


@pytest.mark.parametrize("message_id", [None, "m"])
def test_text_after_a_call_is_told_after_it(message_id):
    one = {"messageId": message_id}
    trace = parse(say("before", **one), call("c"), say("af", **one), result("c"), say("ter", **one))
    assert trace.replies == ["before", "after"]


def test_a_message_does_not_run_on_into_the_next_turn():
    one = {"messageId": "m"}
    assert parse(prompt(), say("a", **one), done(), prompt(), say("b", **one)).replies == ["a", "b"]


@pytest.mark.parametrize("kind", NOISE)
@pytest.mark.parametrize("message", ["text", {"update": 1}, None, [1]])
def test_noise_has_no_event_and_splits_no_message(kind, message):
    trace = parse(say("one "), line(kind, message, None), say("two"))
    assert [event["text"] for event in trace.events] == ["one two"]
    assert trace.problems == []


def test_interleaved_sessions_do_not_mix():
    trace = parse(prompt("A", "a"), prompt("B", "b"), *(say(s * 2, s) for s in "abab"))
    replies = [(e["sessionId"], e["text"]) for e in trace.events if e.get("role") == "agent"]
    assert replies == [("a", "aaaa"), ("b", "bbbb")]


def test_an_emoji_split_across_chunks_is_rejoined_and_a_lone_half_is_replaced():
    assert parse(say("a\ud83d"), say("\ude00b\ud83d"), say("c")).replies == ["a😀b\ufffdc"]


def test_a_line_separator_in_text_is_no_line_end():
    assert parse(say("a\u2028b\x85c")).replies == ["a\u2028b\x85c"]


def test_a_long_message_is_whole_although_the_index_keeps_a_preview():
    assert parse(*[say("0123456789")] * 100).replies == ["0123456789" * 100]


def test_a_prompt_keeps_its_images_and_names_its_other_blocks():
    blocks = [
        {"type": "text", "text": "See"},
        {"type": "image", "mimeType": "image/png", "data": "AAAA"},
        {"type": "resource_link", "uri": "file:///a.py", "name": "a.py"},
    ]
    [message] = parse(line("turn_started", {"prompt": blocks})).of_kind("message")
    assert message["text"] == "See\n\n[resource_link: file:///a.py]"
    assert message["images"] == [{"mimeType": "image/png", "data": "AAAA"}]


def test_what_is_not_known_shows_as_unknown_and_the_rest_is_unaffected():
    trace = parse(
        line("telemetry", {"update": "x", "prompt": 5}),
        notify("hologram", status={"depth": 3}),
        {**say("fine", futureField=[1]), "futureKey": 1},
    )
    first, second = trace.of_kind("unknown")
    assert first["raw"]["message"] == {"update": "x", "prompt": 5}
    assert second["raw"]["message"]["update"]["status"] == {"depth": 3}
    assert (trace.replies, trace.problems) == (["fine"], [])


def test_a_missing_time_stays_unknown():
    trace = parse(prompt(timestamp=None), done(timestamp=None))
    assert {event["timestamp"] for event in trace.events} == {None}
    assert trace.stats["durationMs"] is trace.events[-1]["durationMs"] is None
