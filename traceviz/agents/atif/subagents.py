"""Finds the subagents that a trajectory holds, and the calls that started them."""

import re

from traceviz.agents.atif.fields import Object, object_at, objects, results_of, string, text_of
from traceviz.agents.atif.tools import spawns

_TASK_KEYS = ("prompt", "message", "task", "objective")


def split_subagents(trajectory: Object) -> tuple[list[Object], list[Object]]:
    """Return the agent's own steps, and the embedded and inline subagents as trajectories.

    Steps that only repeat earlier context are left out.
    """
    own: list[Object] = []
    inline: dict[str | int, list[Object]] = {}
    prompts = 0
    for step in objects(trajectory.get("steps")):
        extra = object_at(step, "extra")
        if step.get("is_copied_context") is True:
            continue
        if extra.get("is_sidechain") is True and not trajectory.get("is_inline"):
            # Where steps do not name their subagent, each prompt begins another.
            prompts += step.get("source") == "user"
            inline.setdefault(string(extra.get("agent_id")) or prompts, []).append(step)
        else:
            own.append(step)
    agent = trajectory.get("agent")
    return own, objects(trajectory.get("subagent_trajectories")) + [
        {"trajectory_id": string(key), "agent": agent, "steps": steps, "is_inline": True}
        for key, steps in inline.items()
    ]


def id_of(trajectory: Object) -> str:
    """Return the id of a trajectory, or of the one that a reference names."""
    return string(trajectory.get("trajectory_id"))


def references_in(result: Object) -> list[Object]:
    given = result.get("subagent_trajectory_ref")
    return [given] if type(given) is dict else objects(given)


def match_calls(steps: list[Object], unplaced: list[Object]) -> dict[int, Object]:
    """Return subagents by the `id()` of the call that started each.

    That is a spawning call whose result names the subagent, or else one that gave its prompt.
    """
    if not unplaced:
        return {}
    results = [result for step in steps for result in results_of(step)]
    referenced = {id_of(it) for result in results for it in references_in(result)} - {""}
    by_call = {string(result.get("source_call_id")): result for result in results}
    calls = [
        (call, by_call.get(string(call.get("tool_call_id")), {}))
        for step in steps
        for call in objects(step.get("tool_calls"))
        if spawns(string(call.get("function_name")))
    ]
    left = [it for it in unplaced if id_of(it) not in referenced]
    by_id = {id_of(it): it for it in left}
    matched: dict[int, Object] = {}
    for call, result in calls:
        words = re.findall(r"[\w-]+", text_of(result.get("content")))
        if named := next((word for word in words if word in by_id), None):
            matched[id(call)] = by_id.pop(named)
    taken = set(map(id, matched.values()))
    by_task: dict[str, list[Object]] = {}
    # A spawn that failed is followed by its retry, so the last calls with a task are taken.
    for call, result in calls:
        if id(call) not in matched and not references_in(result) and (task := _task_of(call)):
            by_task.setdefault(task, []).append(call)
    for subagent in reversed(left):
        asked = (by_task[task] for task in _prompts_of(subagent) if by_task.get(task))
        if id(subagent) not in taken and (candidates := next(asked, None)):
            matched[id(candidates.pop())] = subagent
    return matched


def _task_of(call: Object) -> str:
    arguments = object_at(call, "arguments")
    return next(filter(None, (string(arguments.get(key)).strip() for key in _TASK_KEYS)), "")


def _prompts_of(trajectory: Object) -> list[str]:
    steps = objects(trajectory.get("steps"))
    return [text_of(it.get("message")).strip() for it in steps if it.get("source") == "user"]
