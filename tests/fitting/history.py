"""Labelled sessions, and how findings score against their labels."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from traceviz.run import Run

# A line and the event that was made from it can differ this much in time.
SLACK_S = 2


class Moment(NamedTuple):
    """A labelled place where a session went wrong, with its times in epoch seconds."""

    kind: str
    is_major: bool
    via: str | None
    start: float
    at: float
    stop: float
    what: str

    def holds(self, time):
        return self.start - SLACK_S <= time <= self.stop + SLACK_S


class Session(NamedTuple):
    name: str
    path: Path
    moments: list[Moment]


def load(home, labels):
    """The sessions of a Claude Code home folder that a file of labels names."""
    paths = {path.name[:8]: path for path in Path(home).glob(".claude/projects/*/*.jsonl")}
    labelled = map(json.loads, Path(labels).read_text("utf-8").splitlines())
    return [_session(label, paths[label["session"]]) for label in labelled]


def _session(label, path):
    times = [0.0]
    for line in path.read_bytes().split(b"\n"):
        try:
            times.append(datetime.fromisoformat(json.loads(line)["timestamp"]).timestamp())
        except (ValueError, KeyError):
            times.append(times[-1])
    moments = []
    for it in label["moments"]:
        span = [times[it[key]] for key in ("first", "line", "last")]
        about = it["kind"], it["severity"] == "major", it.get("via")
        moments.append(Moment(*about, min(span), span[1], max(span), it["what"]))
    return Session(label["session"], path, moments)


class Score:
    """Only warnings and above count. One hits a moment if its first or last event is inside."""

    def __init__(self):
        self.hits, self.totals, self.misses = Counter(), Counter(), []

    def add(self, session):
        run = Run.open(session.path, diagnose=True)
        findings = [it for it in run.diagnosis().findings if it.severity != "info"]
        ends = [
            [
                run.timeline.rows.find(end).time.timestamp()
                for end in (it.first_event, it.last_event)
            ]
            for it in findings
        ]
        for moment in session.moments:
            is_found = any(moment.holds(time) for own in ends for time in own)
            self._count(is_found, "all moments found", f"moments: {moment.kind}")
            if moment.is_major:
                self._count(is_found, "major moments found")
                self.misses += [] if is_found else [f"{session.name} missed: {moment.what}"]
        for finding, own in zip(findings, ends, strict=True):
            hits = any(moment.holds(time) for moment in session.moments for time in own)
            self._count(hits, "findings that hit a moment", f"findings: {finding.kind}")
            where = f"{session.name} event {finding.first_event}"
            self.misses += [] if hits else [f"{where} unlabelled {finding.kind}: {finding.summary}"]
        if not session.moments:
            self._count(bool(findings), "clean sessions with a finding")

    def share(self, name):
        return self.hits[name] / self.totals[name]

    def __str__(self):
        return "\n".join(
            f"{name:32}{self.hits[name]:4} of {total:<4} {self.share(name):.0%}"
            for name, total in sorted(self.totals.items())
        )

    def _count(self, is_hit, *names):
        for name in names:
            self.hits[name] += is_hit
            self.totals[name] += 1
