"""Any field of any record may change its shape, and nothing crashes."""

import copy
import json
import random

import pytest

from tests.support import claude, codex
from tests.support.parsing import bodies_of, feed, parse_bytes
from tests.support.places import CORPUS, SAMPLES
from traceviz.analysis.analysis import Analysis
from traceviz.importing.lines import lines_of
from traceviz.render.fragments import render_body, render_row
from traceviz.timeline.parser import Parser

ODD_VALUES = [None, True, -1, 1e300, 10**30, "", "x\ud83d", [], [1], [[]], [{}], {}, {"a": []}]
ROUNDS = 80
LINES_AT_ONCE = 12
INPUTS = {
    "trace": (SAMPLES / "SHOP-212" / "trace.jsonl").read_bytes(),
    "claude": claude.encode(
        [claude.user("Go"), claude.assistant("A", claude.use("c")), claude.outcome("c", "no", True)]
    ),
    "codex": codex.encode(
        [codex.meta(), codex.message("user", "Go"), codex.function("c"), codex.output("c", "x")]
    ),
} | {
    path.name[:24]: path.read_bytes()
    for pattern in ("*/*-scripted/*-*-*-*-*b3*.jsonl", "*/*-scripted/aa*.jsonl", "lorenz/c*/*/*")
    for path in sorted(CORPUS.glob(pattern))
}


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
    if parser.decoder.name != "trace":
        Parser(listener=lambda updates: list(lines_of(updates, "file"))).feed(data)
    return parse_bytes(data)


@pytest.mark.parametrize("name", INPUTS)
def test_a_field_of_another_shape(name):
    records = [json.loads(line) for line in INPUTS[name].splitlines()]
    chance = random.Random(name)
    for _ in range(ROUNDS):
        start = chance.randrange(1, len(records))
        drifted = copy.deepcopy(records[start : start + LINES_AT_ONCE])
        for record in drifted:
            holder, key = chance.choice(list(places(record)))
            holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
        data = "".join(json.dumps(record) + "\n" for record in [records[0], *drifted]).encode()
        assert use_in_every_way(data).stats["unreadableLines"] <= len(drifted)
