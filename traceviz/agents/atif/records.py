"""A trajectory, with its subagents and continuations, as the lines that the decoder reads.

Each line has its kind under `atif`, and holds one part of a step much as the file has it. This is
where results are paired with calls, and where a subagent's steps are put below what started it.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from msgspec import Struct, field

from traceviz.agents.agent import Document
from traceviz.agents.atif.endings import FINISHING_TOOLS, ends_turn
from traceviz.agents.atif.fields import Object, object_at, objects, results_of, string, time_of
from traceviz.agents.atif.identity import id_and_title
from traceviz.agents.atif.marks import KEY, ResultMarks, marks_of
from traceviz.agents.atif.subagents import id_of, match_calls, references_in, split_subagents
from traceviz.agents.recorded_cost import dollars_in

_MAX_DEPTH = 32
_OWN_LINES = ("tool_calls", "observation", "metrics")
# These can be most of a file, and nothing shows them.
_TOKEN_LISTS = ("prompt_token_ids", "completion_token_ids", "logprobs")


class _Call(NamedTuple):
    # Its id in the file, and the one that it has in the run.
    id: str
    key: str
    tool: str


class _Lane(Struct):
    """One agent's place in the run."""

    # The call or subagent row that its work is nested under.
    parent: str | None
    depth: int
    # The folder of its file, from that of the first file.
    folder: str
    agent: Object = field(default_factory=dict)
    # The calls with no result: the latest, and by id those that the agent has gone on from.
    open_calls: list[_Call] = field(default_factory=list)
    given_up: dict[str, _Call] = field(default_factory=dict)
    # An export's results, until their place has come.
    results: list[Object] = field(default_factory=list)

    def line(self, kind: str, timed: Object, **fields: Any) -> Object:
        """Return a line of this agent's, at the time of the step that is `timed`."""
        place = {"agent": self.agent.get("name"), "parent": self.parent}
        return {"atif": kind, "timestamp": timed.get("timestamp"), **place, **fields}


def records_of(document: Document) -> Iterator[Object]:
    yield _header(document)
    yield from _Walk(document).trajectory(document.content, _Lane(None, 0, ""))


def _header(document: Document) -> Object:
    content = document.content
    agent, steps = object_at(content, "agent"), objects(content.get("steps"))
    extra, first = object_at(agent, "extra"), steps[0] if steps else {}
    folders = (string(object_at(step, "extra").get("cwd")) for step in steps)
    run_id, title = id_and_title(document)
    total = object_at(content, "final_metrics").get("total_cost_usd")
    return {
        "atif": "trajectory",
        "timestamp": first.get("timestamp"),
        "id": run_id,
        "title": title,
        "agent": agent.get("name"),
        "version": agent.get("version"),
        "model": agent.get("model_name"),
        # `cwds` is sorted, so its first need not be where the run began.
        "project": extra.get("cwd") or next(filter(None, folders), _first(extra.get("cwds"))),
        # A continuation may have the total.
        "has_total_cost": bool(dollars_in(total) or content.get("continued_trajectory_ref")),
        "branch": _first(extra.get("git_branches")),
        "extra": {KEY: object_at(content, "extra").get(KEY)},
    }


def _first(values: Any) -> Any:
    return values[0] if type(values) is list and values else None


class _Walk:
    def __init__(self, document: Document) -> None:
        self._load_linked = document.load_linked
        self._loaded = {document.path.name} if document.path else set()
        self._keys: Counter[str] = Counter()
        # The embedded subagents that have no place yet, by `id()`, the innermost last.
        self._unplaced: dict[int, Object] = {}
        self._placed_ids: set[str] = set()

    def trajectory(self, content: Object | None, lane: _Lane) -> Iterator[Object]:
        """Yield the lines of a trajectory and of the files that continue it."""
        totals = None
        while content is not None:
            lane.agent = object_at(content, "agent") or lane.agent
            steps, subagents = split_subagents(content)
            self._unplaced |= {id(it): it for it in subagents}
            started = match_calls(steps, list(self._unplaced.values()))
            for subagent in started.values():
                self._place(subagent)
            for step, after in zip_longest(steps, steps[1:]):
                yield from self._step(step, after, lane, started)
            for subagent in subagents:
                if id(subagent) in self._unplaced:
                    yield from self._in_own_row(self._place(subagent), lane, {}, aside=True)
            totals = content.get("final_metrics") or totals
            following, content = string(content.get("continued_trajectory_ref")), None
            if following:
                content, lane.folder, is_missing = self._load(following, lane)
                if is_missing:
                    yield lane.line("missing", {}, what="The run's continuation", name=following)
        if lane.parent is None and totals:
            yield lane.line("totals", {}, metrics=totals)

    def _step(
        self, step: Object, after: Object | None, lane: _Lane, started: dict[int, Object]
    ) -> Iterator[Object]:
        is_export = KEY in object_at(step, "extra")
        calls, results = objects(step.get("tool_calls")), results_of(step)
        if step.get("source") == "assistant" or calls:
            step = step | {"source": "agent"}
        if step.get("source") in ("agent", "user") and not is_export:
            yield from self._give_up_on_calls(lane, step["source"])
        own = {key: value for key, value in step.items() if key not in _OWN_LINES}
        if is_export and not calls:  # Its one result is a notice's detail.
            own["detail"] = results[0].get("content") if results else None
        row = self._new_key("row")
        ends = ends_turn(step)
        goes_on = bool(calls or results or ends) and not is_export
        yield lane.line("step", step, step=own, key=row, goes_on=goes_on)
        made = []
        for call in calls:
            stated, name = string(call.get("tool_call_id")), string(call.get("function_name"))
            made.append(_Call(stated, self._new_key(stated or "call"), name))
            yield lane.line("call", step, key=made[-1].key, call=call)
        lane.open_calls = made + lane.open_calls
        if metrics := object_at(step, "metrics"):
            counts = {key: value for key, value in metrics.items() if key not in _TOKEN_LISTS}
            model = step.get("model_name") or lane.agent.get("model_name")
            requests = step.get("llm_call_count")
            yield lane.line("metrics", step, metrics=counts, model=model, requests=requests)
        for call, (_, key, _) in zip(calls, made, strict=True):
            if script := object_at(call, "extra", KEY).get("steps"):
                yield from self._nested({"steps": script}, lane, key, lane.folder)
            if subagent := started.get(id(call)):
                yield from self._nested(subagent, lane, key, lane.folder)
        for result, answered in _paired(results, made, lane):
            if answered:
                yield from self._result(step, result, answered, lane)
            elif is_export:
                yield from self._referenced(step, result, lane, row)
            else:
                if result.get("content"):
                    yield lane.line("observation", step, result=result)
                yield from self._referenced(step, result, lane, None)
        yield from _results_before(None if ends else after, lane)
        if ends:
            yield lane.line("end", step, step=own)

    def _result(self, step: Object, result: Object, call: _Call, lane: _Lane) -> Iterator[Object]:
        yield from self._referenced(step, result, lane, call.key)
        details = object_at(step, "extra", "tool_call_details", call.id) or object_at(step, "extra")
        is_only_call = len(objects(step.get("tool_calls"))) == 1
        # In place of the agent's words, its converter writes how the command ended.
        is_openhands = lane.agent.get("name") == "openhands"
        # A step has one time, so that of a result is unknown.
        line = lane.line(
            "result",
            {},
            key=call.key,
            tool=call.tool,
            result=result,
            metadata=details.get("metadata") or details.get("tool_metadata"),
            message=step.get("message") if is_only_call and is_openhands else None,
        )
        if KEY in object_at(step, "extra"):
            lane.results.append(line)
        else:
            yield line

    def _give_up_on_calls(self, lane: _Lane, follower: str) -> Iterator[Object]:
        """Close the calls with no result, now that the agent's or the user's step follows them."""
        for call in lane.open_calls:
            yield lane.line("unanswered", {}, key=call.key, follower=follower)
        lane.given_up |= {call.id: call for call in lane.open_calls if call.id}
        lane.open_calls = []

    def _referenced(
        self, step: Object, result: Object, lane: _Lane, parent: str | None
    ) -> Iterator[Object]:
        """Yield the subagents that a result refers to: under `parent`, or each in its own row."""
        for reference in references_in(result):
            wanted, path = id_of(reference), string(reference.get("trajectory_path"))
            embedded = (it for it in reversed(self._unplaced.values()) if id_of(it) == wanted)
            content, folder, is_missing = None, lane.folder, wanted not in self._placed_ids
            if wanted and (content := next(embedded, None)):
                self._place(content)
            elif path:
                content, folder, is_missing = self._load(path, lane)
            if content is not None and parent is not None:
                yield from self._nested(content, lane, parent, folder)
            elif content is not None:
                label = object_at(reference, "extra").get("summary")
                yield from self._in_own_row(content, lane, step, label=label, folder=folder)
            elif is_missing:
                name = path or wanted or reference.get("session_id")
                yield lane.line("missing", step, what="A subagent's trajectory", name=name)

    def _in_own_row(
        self,
        content: Object,
        lane: _Lane,
        step: Object,
        *,
        label: Any = None,
        folder: str | None = None,
        aside: bool = False,
    ) -> Iterator[Object]:
        key, agent = self._new_key("row"), object_at(content, "agent")
        nickname = object_at(agent, "extra").get("agent_nickname")
        label = label or nickname or id_of(content) or agent.get("name")
        first = step or _first(objects(content.get("steps"))) or {}
        yield lane.line("subagent", first, key=key, label=label, aside=aside)
        yield from self._nested(content, lane, key, lane.folder if folder is None else folder)

    def _nested(self, content: Object, lane: _Lane, parent: str, folder: str) -> Iterator[Object]:
        if lane.depth == _MAX_DEPTH:
            yield lane.line("missing", {}, what="A subagent nested too deeply", name=id_of(content))
        else:
            yield from self.trajectory(content, _Lane(parent, lane.depth + 1, folder, lane.agent))

    def _place(self, subagent: Object) -> Object:
        self._placed_ids.add(id_of(subagent) or "?")
        return self._unplaced.pop(id(subagent))

    def _load(self, name: str, lane: _Lane) -> tuple[Object | None, str, bool]:
        """Return a linked file, its folder, and whether it is missing. None is given twice."""
        # An absolute path is the container's, whose log folder is the one that is being read.
        given = posixpath.basename(name) if name.startswith("/") else name
        path = posixpath.normpath(posixpath.join(lane.folder, given))
        if path in self._loaded:
            return None, lane.folder, False
        self._loaded.add(path)
        content = None if "://" in name else self._load_linked(path)
        if content is None or type(content.get("steps")) is not list:
            return None, lane.folder, True
        return content, posixpath.dirname(path), False

    def _new_key(self, stated: str) -> str:
        """Return a key that is the run's only one. Each trajectory may number its calls anew."""
        key = stated
        while self._keys[key]:
            self._keys[stated] += 1
            key = f"{stated}#{self._keys[stated]}"
        self._keys[key] = 1
        return key


def _results_before(step: Object | None, lane: _Lane) -> list[Object]:
    """Take the results that precede a step: all but those of calls that the user typed during."""
    is_aside = step and step.get("source") == "user" and object_at(step, "extra", KEY).get("origin")
    typed_at = time_of(step) if step and is_aside else None
    held, lane.results = lane.results, []
    due: list[Object] = []
    for line in held:
        marks = marks_of(line["result"], ResultMarks) if typed_at else None
        is_later = typed_at and marks and marks.time and marks.time > typed_at
        (lane.results if is_later else due).append(line)
    return due


def _paired(
    results: list[Object], calls: list[_Call], lane: _Lane
) -> Iterator[tuple[Object, _Call | None]]:
    """Pair each result with the call that it answers, if any.

    Results that name no call answer the step's other calls in order. If there are fewer of them,
    as with one terminal screen for several commands, the last commands get them.
    """

    unnamed = []
    for result in results:
        stated = string(result.get("source_call_id"))
        if call := next((it for it in lane.open_calls if stated and it.id == stated), None):
            lane.open_calls.remove(call)
        if call := call or lane.given_up.pop(stated, None):
            yield result, call
        else:
            unnamed.append(result)
    left = [it for it in lane.open_calls if it in calls and (unnamed or it.tool in FINISHING_TOOLS)]
    if len(left) > len(unnamed):
        left.sort(key=lambda it: it.tool not in FINISHING_TOOLS)
    silent: list[Object] = [{}] * (len(left) - len(unnamed))
    for result, call in zip_longest([*silent, *unnamed], left):
        if call:
            lane.open_calls.remove(call)
        yield result, call
