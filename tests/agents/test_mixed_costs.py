"""A request with no cost is estimated, also where the rest of its session has one."""

import json

import pytest

from tests.agents.pi import entries as pi
from tests.support import atif, opencode
from tests.support.exports import export
from tests.support.processes import run_json
from traceviz.agents.opencode.agent import AGENT
from traceviz.run import Run

# 100 tokens in and 10 out, at claude-sonnet-4-5's list prices.
ESTIMATE = 0.00045


def of_pi(path, costs):
    replies = [pi.assistant("On", usage=pi.tokens(cost=it), stopReason="toolUse") for it in costs]
    return pi.write(path, [pi.header(), *pi.chained([pi.user("Go"), *replies])])


def of_opencode(path, costs):
    session = (history := opencode.History()).session()
    session.prompt("Go")
    for cost in costs:
        counts = {"input": 100, "output": 10}
        session.request().finish(tokens=counts, cost=cost, modelID=pi.MODEL)
    store = AGENT.store_at(str(history.to_database(path.with_name("opencode.db"))))
    path.write_text("".join(json.dumps(it) + "\n" for it in store.records("ses_main")))
    return path


def of_atif(path, costs):
    counts = {"prompt_tokens": 100, "completion_tokens": 10}
    steps = [
        atif.agent("On", model_name=pi.MODEL, metrics=counts | {"cost_usd": it}) for it in costs
    ]
    return atif.write(path.with_name("trajectory.json"), atif.trajectory(atif.user("Go"), *steps))


@pytest.mark.parametrize("costs", [(0.5, "n/a"), (None, 0.5), (0, 0.5)], ids=str)
@pytest.mark.parametrize("write", [of_pi, of_opencode, of_atif])
def test_it_is_added_to_the_recorded_cost(tmp_path, write, costs):
    path = write(tmp_path / "run.jsonl", costs)
    (copy := tmp_path / "copy.jsonl").write_bytes(export(path, redact=False)[0])
    for opened in map(Run.open, (path, copy)):
        for figures in (opened.stats(), opened.events[0]):
            assert (figures.cost_usd, figures.cost_is_estimate) == (0.5 + ESTIMATE, True)


def test_usage_agrees(tmp_path):
    of_pi(tmp_path / "run.jsonl", (0.5, None))
    totals = run_json("usage", "--dir", tmp_path)[0]["totals"]
    assert (totals["costUsd"], totals["costIsEstimate"]) == (0.5 + ESTIMATE, True)
