"""When a live trace's spans go out. The time is handed in."""

import pytest

from tests.support import claude
from tests.support.claude import assistant, outcome, use, user
from tests.support.lines import call, done, encode, prompt, result, under
from traceviz.export.otlp.live_spans import Delays, LiveSpans, SentSpans
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.parser import Parser

DELAYS = Delays()


class Live:
    def __init__(self, old=b""):
        self.data, self.now, self.parser = b"", 0, Parser()
        self.spans = LiveSpans(
            self.parser.timeline, "T-1", SentSpans(), len(old), DELAYS, content=False
        )
        self.write(old)

    def write(self, data):
        self.data += data
        self.spans.note(self.parser.feed(data), self.now)

    def after(self, seconds, stale=False):
        self.now += seconds
        bodies = Bodies(lambda start, stop: self.data[start:stop], self.parser.agent.decoder)
        spans = self.spans.build(self.spans.due(self.now, stale=stale), bodies, stale=stale)
        return [span.attributes for span in spans if span]


def kinds(spans):
    return [span["traceviz.kind"] for span in spans]


def test_a_turn_with_no_recorded_end_goes_once_it_is_quiet_and_may_go_on():
    live = Live()
    live.write(claude.encode([user("Go"), assistant("Let me see")]))
    assert live.after(DELAYS.settle_s) == []
    first = live.after(DELAYS.quiet_s)
    assert kinds(first) == ["session", "turn"]
    live.write(claude.encode([assistant(use("t1"))]))
    assert live.after(DELAYS.quiet_s) == []
    live.write(claude.encode([outcome("t1"), assistant("Done", stop="end_turn")]))
    later = live.after(DELAYS.settle_s)
    assert kinds(later) == ["continuation", "call"]
    assert sum(span.get("gen_ai.usage.input_tokens", 0) for span in first + later) == 30
    assert live.after(DELAYS.quiet_s) == []


@pytest.mark.parametrize(("is_old", "sent"), [(False, ["session", "turn"]), (True, [])])
def test_the_next_prompt_ends_a_turn_but_does_not_make_an_old_one_new(is_old, sent):
    first = claude.encode([user("Go"), assistant("Done")])
    live = Live(first if is_old else b"")
    live.write((b"" if is_old else first) + claude.encode([user("More")]))
    assert kinds(live.after(DELAYS.settle_s)) == sent


def test_a_background_subagent_follows_its_turn():
    live = Live()
    live.write(encode([prompt(), call("task"), result("task"), under("task", call("c")), done()]))
    assert kinds(live.after(DELAYS.settle_s)) == ["session", "turn", "call"]
    live.write(encode([under("task", result("c"))]))
    assert kinds(live.after(DELAYS.quiet_s)) == ["subagent", "call"]


def test_an_abandoned_turn_goes_as_unfinished():
    live = Live()
    live.write(encode([prompt(), call("c")]))
    assert live.after(3600) == []
    assert [span["traceviz.status"] for span in live.after(0, stale=True)[1:]] == ["unfinished"] * 2
