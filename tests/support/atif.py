"""Builders of ATIF trajectories, and the rules that Harbor's models hold one to."""

import json
from datetime import datetime

from tests.support.parsing import parse_file


def user(message, **fields):
    return {"source": "user", "message": message, **fields}


def system(message, *results, **fields):
    return {"source": "system", "message": message, **_observed(results), **fields}


def agent(message="", calls=(), results=(), tokens=None, **fields):
    step = {"source": "agent", "message": message, **_observed(results), **fields}
    if calls:
        step["tool_calls"] = list(calls)
    if tokens:
        step["metrics"] = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return step


def _observed(results):
    return {"observation": {"results": list(results)}} if results else {}


def call(call_id, tool, **arguments):
    return {"tool_call_id": call_id, "function_name": tool, "arguments": arguments}


def result(call_id, content, **extra):
    return {"source_call_id": call_id, "content": content, **({"extra": extra} if extra else {})}


def reference(**fields):
    return {"subagent_trajectory_ref": [fields]}


def trajectory(*steps, by="toy", **fields):
    numbered = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
    author = {"name": by, "version": "1.0"}
    return {"schema_version": "ATIF-v1.7", "agent": author, **fields, "steps": numbered}


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1))
    return path


def parse(folder, *steps, **fields):
    return parse_file(write(folder / "trajectory.json", trajectory(*steps, **fields)))


# For each object: its required fields, and its optional ones. Any other is forbidden.
_ROOT = (
    {"schema_version": str, "agent": dict, "steps": list},
    {"session_id": str, "trajectory_id": str, "notes": str, "final_metrics": dict}
    | {"subagent_trajectories": list},
)
_AGENT = {"name": str, "version": str}, {"model_name": str}
_STEP = {"step_id": int, "source": str, "message": str}, {"timestamp": str, "observation": dict}
_OF_AGENT_STEPS = {"model_name": str, "reasoning_content": str, "tool_calls": list} | {
    "metrics": dict,
    "llm_call_count": int,
}
_CALL = {"tool_call_id": str, "function_name": str, "arguments": dict}, {}
_RESULT = {}, {"source_call_id": str, "content": str, "subagent_trajectory_ref": list}
_TOKENS = dict.fromkeys(("prompt_tokens", "completion_tokens", "cached_tokens"), int)
_TOTALS = {f"total_{name}": kind for name, kind in (_TOKENS | {"steps": int}).items()}


def _check_fields(given, required, optional):
    allowed = required | optional | {"extra": dict}
    assert required.keys() <= given.keys() <= allowed.keys()
    assert {name: type(value) for name, value in given.items()}.items() <= allowed.items()


def check_trajectory(document):
    """Also that its references resolve and its totals add up. Return its prompt tokens."""
    _check_fields(document, *_ROOT)
    _check_fields(document["agent"], *_AGENT)
    _check_fields(document["final_metrics"], {}, _TOTALS | {"total_cost_usd": float})
    steps, subagents = document["steps"], document.get("subagent_trajectories", [])
    assert [step["step_id"] for step in steps] == list(range(1, max(1, len(steps)) + 1))
    ids = [subagent["trajectory_id"] for subagent in subagents]
    assert len(set(ids)) == len(ids)
    tokens = sum(_check_step(step, ids) for step in steps) + sum(map(check_trajectory, subagents))
    assert document["final_metrics"].get("total_prompt_tokens", 0) == tokens
    return tokens


def _check_step(step, subagent_ids):
    assert step["source"] in ("system", "user", "agent")
    _check_fields(step, _STEP[0], _STEP[1] | (_OF_AGENT_STEPS if step["source"] == "agent" else {}))
    assert "timestamp" not in step or datetime.fromisoformat(step["timestamp"])
    assert step.get("llm_call_count") != 0
    _check_fields(step.get("metrics", {}), {}, _TOKENS)
    for each in step.get("tool_calls", []):
        _check_fields(each, *_CALL)
    call_ids = [each["tool_call_id"] for each in step.get("tool_calls", [])]
    assert list(step.get("observation", {"results": []})) == ["results"]
    for each in step.get("observation", {}).get("results", []):
        _check_fields(each, *_RESULT)
        assert each.get("source_call_id") in (None, *call_ids)
        for named in each.get("subagent_trajectory_ref", []):
            _check_fields(named, {"trajectory_id": str}, {})
            assert named["trajectory_id"] in subagent_ids
    return step.get("metrics", {}).get("prompt_tokens", 0)
