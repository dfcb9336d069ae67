"""What is fuzzed. Each function takes any bytes, and raises only if the product is at fault."""

import json
import tempfile
from collections.abc import Callable
from datetime import timedelta
from itertools import accumulate
from typing import NamedTuple

import msgspec

from tests.fuzz.mutation import mutate_lines, mutate_text, records_in
from tests.fuzz.runs import CLAUDE_RUNS, CODEX_RUNS, TRACES
from tests.redaction.planted import GITHUB_TOKEN, PASSWORD, TOKENS
from tests.support import lines
from tests.support.parsing import bodies_of, feed, parse_bytes
from tests.support.places import SAMPLES
from traceviz.agents.json_lines import BadLine, load_object
from traceviz.agents.trace.encoder import by_source_line, lines_of
from traceviz.analysis.analysis import Analysis
from traceviz.analysis.overview.journal import Journal
from traceviz.digests.digest import PackedHistory
from traceviz.digests.digest_builder import DigestBuilder
from traceviz.export.scrubber import Scrubber
from traceviz.redaction.json_values import redact_value
from traceviz.redaction.redactor import Redactor
from traceviz.render.opened_rows import render_body, render_raw
from traceviz.render.rows import render_row
from traceviz.run import Run
from traceviz.sources.tail import PathTail
from traceviz.timeline.parser import NotATrace, Parser
from traceviz.timeline.plain_text import facts_of
from traceviz.timeline.search import Query
from traceviz.timeline.stats import full_stats

NOW = lines.START + timedelta(hours=1)
_LARGEST_PARENT = 15_000


def read_in_every_way(data):
    try:
        parser = feed(data)
    except NotATrace:
        return
    line_ends = accumulate(map(len, data.splitlines(keepends=True)))
    assert parse_bytes(data, line_ends) == parse_bytes(data)
    list(facts_of(full_stats(parser, "T-1", stale=False)))
    bodies, analysis = bodies_of(parser, data), Analysis(parser.timeline)
    analysis.digest(analysis.collect(), bodies)
    msgspec.json.encode(analysis.diagnosis(NOW))
    events = parser.timeline.rows.all
    list(Query("é").search(events, bodies))
    for event in events:
        assert render_row(event, bodies).encode()
        assert render_body(event, bodies).encode()
    for event in events[-1:]:
        assert render_raw(event, bodies).encode()
    if parser.agent.name != "trace":
        Parser(listener=_import).feed(data)
    _digest(data)


def _import(updates):
    for _, group in by_source_line(updates):
        list(lines_of(group, "file"))


def _digest(data):
    """As the overview follows a file that grows."""
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        run = Run(PathTail(file.name, follow_symlinks=False), subagents=False)
        builder = DigestBuilder(run.timeline, Journal())
        for half in data[: len(data) // 2], data[len(data) // 2 :]:
            file.write(half)
            for step in run.steps():
                step()
            if run.parser.agent:
                list(builder.add_new_events(run.bodies))
        digest = builder.digest_of(run, None, NOW)
    msgspec.json.encode(digest)
    PackedHistory.of(builder.feed, builder.notes(NOW)).notes()


def redact(data):
    text = data.decode(errors="surrogateescape")
    for redactor in Redactor([PASSWORD]), Redactor(thorough=True):
        once = redactor.redact(text)
        assert redactor.redact(once) == once
        assert not redactor.redact(f"{text} {GITHUB_TOKEN}").endswith(GITHUB_TOKEN)


def scrub(data):
    records = []
    for line in data.splitlines():
        try:
            records.append(load_object(line))
        except BadLine:
            continue
    scrubber, redactor = Scrubber(["acme"], [r"ENG-\d+"]), Redactor()
    for record in records:
        scrubber.learn(record)
    for record in records:
        assert redact_value(record, redactor).keys() == record.keys()
        cleaned = scrubber.clean(record | {"note": f"see {GITHUB_TOKEN} "})
        assert GITHUB_TOKEN not in json.dumps(cleaned.get("note"))


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[bytes]
    is_text: bool = False

    def mutator(self):
        """A function of the data, a random seed, and a way to mutate plain bytes."""
        donors = self.seeds if self.is_text else records_in(b"".join(self.seeds))
        mutate = mutate_text if self.is_text else mutate_lines

        def mutated(data, seed, mutate_bytes):
            # A stretched input is run once. Its descendants would be as slow, and find no more.
            data = self.seeds[seed % len(self.seeds)] if len(data) > _LARGEST_PARENT else data
            return mutate(data, seed, donors, mutate_bytes)

        return mutated


_TEXTS = [
    *(token for _, token in TOKENS),
    *(f"export API_KEY='{PASSWORD}'", f'{{"password": "{PASSWORD}"}}', f"secret: |\n  {PASSWORD}"),
    *(f"Authorization: Bearer {PASSWORD}", f"Cookie: session={PASSWORD}; theme=dark"),
    *(f"postgres://ann:{PASSWORD}@db/shop", f"https://example.com/?token={PASSWORD}&a=1"),
    *(f"curl -u ann:{PASSWORD} x", f"mysql -p{PASSWORD}", f"the password is {PASSWORD}"),
    "ann@acme.example in /home/ann/shop and C:\\Users\\Ann Lee\\shop, ENG-12 at 10.1.2.3",
    "[REDACTED:secret] data:image/png;base64,iVBORw0KGgo=",
]
_WITH_SECRETS = [
    lines.encode([lines.call("c", rawInput={"env": [{"name": "KEY", "value": text}], text: 7})])
    + lines.encode([lines.result("c", ["--token", text]), lines.say(text)])
    for text in _TEXTS[-20:]
]
_SAMPLE = (SAMPLES / "SHOP-219" / "trace.jsonl").read_bytes()

TARGETS = {
    "trace": Target(read_in_every_way, [*TRACES, _SAMPLE]),
    "claude": Target(read_in_every_way, CLAUDE_RUNS),
    "codex": Target(read_in_every_way, CODEX_RUNS),
    "redactor": Target(redact, [text.encode() for text in _TEXTS], is_text=True),
    "scrubber": Target(scrub, [*_WITH_SECRETS, *TRACES]),
}
