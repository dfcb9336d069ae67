"""Any field of any record may change its shape, and nothing crashes."""

import copy
import json
import random

import pytest

from tests.support import claude, codex
from tests.support.corpus import FIXTURE_RUNS, in_corpus, in_fixtures, in_folders
from tests.support.parsing import bodies_of, feed, parse_bytes
from tests.support.places import SAMPLES
from traceviz.agents.trace.encoder import lines_of
from traceviz.analysis.analysis import Analysis
from traceviz.render.opened_rows import render_body
from traceviz.render.rows import render_row
from traceviz.timeline.parser import Parser

ODD_VALUES = [None, True, -1, 1e300, 10**30, "", "x\ud83d", [], [1], [[]], [{}], {}, {"a": []}]
ROUNDS = 80
LINES_AT_ONCE = 12
BUILT = {
    "trace": (SAMPLES / "SHOP-212" / "trace.jsonl").read_bytes(),
    "claude": claude.encode(
        [claude.user("Go"), claude.assistant("A", claude.use("c")), claude.outcome("c", "no", True)]
    ),
    "codex": codex.encode(
        [codex.meta(), codex.message("user", "Go"), codex.function("c"), codex.output("c", "x")]
    ),
}
FILES = [
    in_fixtures("claude-code/failures-and-refusals.jsonl"),
    in_fixtures("codex/rollout-patch-and-abort.jsonl"),
    *in_folders(FIXTURE_RUNS, "pi"),
    in_fixtures("trace/retried/trace.jsonl"),
    in_corpus("claude-code/v2.1.318-scripted/aa5f4031-bd0f-4549-aa40-7680723d9d07.jsonl"),
    in_corpus(
        "codex/v0.172.0-scripted/"
        "rollout-2026-12-25T05-43-36-01a2abb9-e4fa-7dc3-abac-79103c187b33.jsonl"
    ),
    in_corpus("lorenz/claude/DEMO-1/trace.jsonl"),
    in_corpus("lorenz/codex/DEMO-1/trace.jsonl"),
]


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def use_in_every_way(data):
    parser = feed(data)
    bodies, analysis = bodies_of(parser, data), Analysis(parser.timeline)
    analysis.digest(analysis.collect(), bodies)
    analysis.diagnosis(None)
    for event in parser.timeline.rows.all:
        assert render_row(event, bodies).encode()
        assert render_body(event, bodies).encode()
    if parser.agent.name != "trace":
        Parser(listener=lambda updates: list(lines_of(updates, "file"))).feed(data)
    return parse_bytes(data)


@pytest.mark.parametrize("name", BUILT)
def test_a_field_of_another_shape(name):
    check_drift(BUILT[name], name)


@pytest.mark.parametrize("path", FILES)
def test_a_field_of_another_shape_in_a_whole_run(path):
    check_drift(path.read_bytes(), path.name[:24])


def check_drift(lines, seed):
    records = [json.loads(line) for line in lines.splitlines()]
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        start = chance.randrange(1, len(records))
        drifted = copy.deepcopy(records[start : start + LINES_AT_ONCE])
        for record in drifted:
            holder, key = chance.choice(list(places(record)))
            holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
        data = "".join(json.dumps(record) + "\n" for record in [records[0], *drifted]).encode()
        assert use_in_every_way(data).stats["unreadableLines"] <= len(drifted)
