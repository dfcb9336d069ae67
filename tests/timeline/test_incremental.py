"""However the bytes are cut, the events are the same."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import lines
from tests.support.lines import call, done, encode, prompt, result, say
from tests.support.parsing import feed, parse_bytes
from tests.support.places import SAMPLES
from traceviz.timeline.keep import Keep
from traceviz.timeline.parser import Parser
from traceviz.timeline.stats import full_stats, summarize

sessions = st.sampled_from(["a", "b"])
call_ids = st.sampled_from(["1", "2", "3"])
texts = st.text(st.sampled_from(" x日😀\n\ud83d\ude00"), max_size=4)
counts = st.integers(0, 99)
plain_updates = st.one_of(
    st.builds(say, texts, sessions, messageId=st.sampled_from([None, "m", "n"])),
    st.builds(say, texts),
    st.builds(lines.think, texts, sessions),
    st.builds(prompt, texts, sessions),
    st.builds(call, call_ids, texts, sessions),
    st.builds(result, call_ids, texts, st.sampled_from(["completed", "failed"]), sessions),
    st.builds(done, sessions, usage=st.builds(lines.tokens, counts, counts)),
    st.builds(lines.prepared, st.sampled_from(["/0", "/1"])),
    st.builds(lines.started, sessions),
    st.builds(lines.exited, st.none() | sessions),
    st.builds(lines.line, st.sampled_from(["stderr", "novel", "turn_failed"]), texts),
)
updates = plain_updates | st.builds(lines.under, call_ids, plain_updates) | st.integers(-5, 5)
traces = st.lists(updates, max_size=40).map(lambda each: encode([prompt(), *each]))


@settings(max_examples=200)
@given(traces, st.data())
def test_any_cutting_gives_the_same_events(data, drawn):
    cuts = drawn.draw(st.lists(st.integers(0, len(data)), max_size=30))
    assert parse_bytes(data, cuts) == parse_bytes(data)


@settings(max_examples=200)
@given(traces)
def test_a_summary_has_the_figures_of_a_full_parse(data):
    full = full_stats(feed(data), "T", stale=False)
    assert full_stats(feed(data, keep=Keep.FIGURES), "T", stale=False) == full
    full.tool_breakdown = []
    assert summarize(feed(data, keep=Keep.SUMMARY), "T", stale=False) == full


@pytest.mark.parametrize(
    "sample", sorted(SAMPLES.glob("*/trace.jsonl")), ids=lambda p: p.parent.name
)
def test_a_sample_fed_a_byte_at_a_time(sample):
    data = sample.read_bytes()
    assert parse_bytes(data, range(len(data))) == parse_bytes(data)


def test_a_feed_reports_only_what_it_changed():
    parser = Parser()
    parser.feed(encode([prompt(), say("a"), call("c"), say("b")]))
    assert {event.id for event in parser.feed(encode([say("c")]))} == {"4"}
    assert {event.id for event in parser.feed(encode([result("c")]))} == {"3"}


def test_an_unfinished_line_is_held_back_unless_it_lacks_only_its_newline():
    parser, data = Parser(), encode([say("whole")])
    brace = data.index(b"}") + 1
    assert parser.feed(data[:brace]) == parser.settle() == set()
    assert parser.stream.unfinished_line == 1
    assert parser.feed(data[brace:-1]) == set()
    [event] = parser.settle()
    assert parser.feed(b"\nbad\n") == set()
    assert (event.preview, parser.problems) == ("whole", [(2, "not valid JSON", None)])


def test_a_summary_keeps_no_events_and_few_calls():
    work = [update for n in range(2000) for update in (call(str(n)), result(str(n)))]
    timeline = feed(
        encode([prompt(), call("slow"), *work, result("slow")]), keep=Keep.SUMMARY
    ).timeline
    assert timeline.rows.all == []
    assert len(timeline.sessions["s1"].calls) < 600
    assert timeline.calls.by_status["completed"] == sum(timeline.calls.by_status.values()) == 2001
