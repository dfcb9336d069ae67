"""Parsing bytes held in memory, with the results as plain JSON."""

from itertools import chain, pairwise
from typing import NamedTuple

import msgspec

from tests.support.lines import encode
from traceviz import read_trace
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.parser import Parser
from traceviz.timeline.records import to_records
from traceviz.timeline.stats import full_stats


class Parsed(NamedTuple):
    events: list
    stats: dict
    problems: list

    def of_kind(self, *kinds):
        return [event for event in self.events if event["kind"] in kinds]

    @property
    def calls(self):
        return self.of_kind("tool_call")

    @property
    def replies(self):
        return [event["text"] for event in self.of_kind("message") if event["role"] == "agent"]

    @property
    def prompts(self):
        return [event["text"] for event in self.of_kind("message") if event["role"] == "user"]

    @property
    def notices(self):
        return [(event["sort"], event["text"]) for event in self.of_kind("notification")]

    @property
    def endings(self):
        return [event["sort"] for event in self.of_kind("turn_completed", "turn_failed")]

    @property
    def tokens(self):
        usage = self.stats["tokenUsage"]
        return usage["inputTokens"], usage["outputTokens"]


def feed(data, cuts=(), **options):
    parser = Parser(**options)
    for start, stop in pairwise([0, *sorted(cuts), len(data)]):
        parser.feed(data[start:stop])
    parser.finish()
    return parser


def bodies_of(parser, data):
    return Bodies(lambda start, stop: data[start:stop], parser.agent.decoder)


def parse_bytes(data, cuts=()):
    parser = feed(data, cuts)
    records = to_records(parser.timeline.rows.top_level, bodies_of(parser, data), stale=False)
    results = list(chain(*records)), full_stats(parser, "T-1", stale=False)
    events, stats = msgspec.json.decode(msgspec.json.encode(results))
    return Parsed(events, stats, [str(problem) for problem in parser.problems])


def parse_file(path):
    """With its subagents' files."""
    trace = read_trace(path)
    events, stats = msgspec.json.decode(msgspec.json.encode([list(trace.events), trace.stats]))
    return Parsed(events, stats, trace.warnings)


def parse(*updates):
    """Parse the updates whole and a line at a time, which must come to the same."""
    return parse_both_ways(encode(updates))


def parse_both_ways(data):
    parsed = parse_bytes(data)
    assert parse_bytes(data, [n + 1 for n, byte in enumerate(data) if byte == 10]) == parsed
    return parsed
