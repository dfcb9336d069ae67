"""The lines that `records.py` makes of a trajectory, as updates."""

from collections.abc import Callable
from typing import ClassVar

from traceviz.agents.atif import exported
from traceviz.agents.atif.endings import OUTCOMES
from traceviz.agents.atif.fields import Object, count, object_at, string, text_of, time_of
from traceviz.agents.atif.marks import (
    CallMarks,
    MetricsMarks,
    ResultMarks,
    RunMarks,
    StepMarks,
    marks_of,
)
from traceviz.agents.atif.metrics import loses_count, usage_of
from traceviz.agents.atif.results import call_result, words_with_refusal
from traceviz.agents.atif.tools import call_start
from traceviz.agents.atif.user_text import is_abort, read_user_text
from traceviz.agents.json_lines import RecordReader
from traceviz.agents.recorded_cost import BAD_COST, dollars_in, is_bad_cost
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.updates import (
    At,
    Call,
    Context,
    Info,
    Notice,
    Sort,
    Spent,
    TurnEnded,
    TurnStarted,
)
from traceviz.text import UUID, one_line, plural

_HEADLINE_CHARS = 200
# Before v1.7, Terminus marked a compaction only by these words.
_SUMMARIZED = "Performed context summarization"
# The model that Claude Code names for a message that it wrote itself.
_NO_MODEL = "<synthetic>"


class AtifDecoder(TranscriptDecoder[Object]):
    """Each line names the call that it is nested under, so one decoder reads all subagents."""

    _reader = RecordReader(Object, lambda record: record)

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._usd = 0.0
        self._context_size: int | None = None
        self._has_tokens = self._has_total_cost = False
        # Whether some step has tokens and no cost that can be read.
        self._lacks_cost = False
        self._missing: list[str] = []
        # The main agent's last step, if that made calls and they have returned.
        self._paused_at: At | None = None
        self._was_refused = self._awaits_expansion = False

    def _read(self, record: Object, raw: bytes, start: int, stop: int) -> None:
        kind = string(record.get("atif"))
        if kind == "trajectory":
            self.shared.session = string(record.get("id"))
        at = start, stop, time_of(record), self.shared.session
        self._parent = string(record.get("parent")) or None
        if read := self._READERS.get(kind):
            read(self, record, at)
        else:
            self._bookkeeping(at, kind or "record", raw, self._parent)

    def _read_header(self, line: Object, at: At) -> None:
        marks = marks_of(line, RunMarks) or RunMarks()
        self._context_size = marks.context_size
        self._has_total_cost = line.get("has_total_cost") is True
        self._out.append(
            Info(*at, issue_id=at[3], identifier=_shortened(at[3]), export=marks.export)
        )
        self._begin_session(at, string(line.get("project")) or None)
        facts = {name: string(line.get(name)) for name in ("title", "agent", "model", "branch")}
        self._tell(at, **facts, forked_from=marks.forked_from)

    # Steps.

    def _read_step(self, line: Object, at: At) -> None:
        step = object_at(line, "step")
        text, source = text_of(step.get("message")), step.get("source")
        if marks := marks_of(step, StepMarks):
            self._read_exported_step(step, marks, string(line.get("key")), at)
        elif source == "agent":
            self._read_agent_step(step, text, at, goes_on=line.get("goes_on") is True)
        elif source == "user":
            self._read_user_step(text, string(line.get("agent")), at)
        elif object_at(step, "extra").get("context_management") or text.startswith(_SUMMARIZED):
            self._notice(at, "compaction", text)
        elif is_abort(text) and self._parent is None:
            self._interrupt(at)
        elif text.strip():
            self._notice(at, "notice", text)

    def _read_user_step(self, text: str, agent: str, at: At) -> None:
        said = read_user_text(at, text, agent)
        if said.interrupts and self._parent is None:
            self._interrupt(at)
        if said.prompt is not None and self._parent is not None:
            self._say(at, "user", said.prompt, self._parent)
        elif said.prompt is not None:
            is_expansion = self._awaits_expansion and not said.expands
            if not is_expansion:
                self._next_turn(at)
            self._say(at, "user", said.prompt, None).origin = "generated" if is_expansion else None
            self._awaits_expansion = said.expands
        for notice in said.notices:
            notice.parent = self._parent
            self._out.append(notice)

    def _next_turn(self, at: At) -> None:
        """Start a turn. A prompt after a call's result is an interrupt only if that was refused."""
        if self._paused_at and self._was_refused:
            self._interrupt(at)
        elif self._paused_at:
            self._end_turn(exported.at_time(at, self._paused_at[2]), "completed")
        self._paused_at = None
        self._start_turn(at)

    def _interrupt(self, at: At) -> None:
        self._awaits_expansion = False
        self._end_turn(at, "cancelled", None, "Interrupted by the user")

    def _read_agent_step(self, step: Object, text: str, at: At, *, goes_on: bool) -> None:
        model, parent = string(step.get("model_name")), self._parent
        if parent is None:
            self._paused_at = at if goes_on else None
            self._was_refused = self._awaits_expansion = False
        if model == _NO_MODEL:
            if text.startswith("API Error") and parent is None:
                self._work(at)
                self._end_turn(at, "failed", None, text)
            elif text:
                self._notice(at, "notice", text)
            return
        if parent is None:
            self._work(at)
            self._tell(at, model=model)
        if (thought := text_of(step.get("reasoning_content"))).strip():
            self._say(at, "thought", thought, parent)
        if text.strip():
            self._say(at, "agent", text, parent).more_follows = goes_on

    def _read_exported_step(self, step: Object, marks: StepMarks, key: str, at: At) -> None:
        text, source, parent = text_of(step.get("message")), step.get("source"), self._parent
        if turn := marks.starts_turn:
            began = exported.at_time(at, turn.time)
            self._out.append(TurnStarted(*began, turn.open_ended, turn.workspace, turn.undone))
            self._add_cost(began, turn.cost_usd or 0.0)
        images = exported.images_of(marks.images)
        if marks.notice:
            notice = exported.notice_of(at, key, step, marks.notice)
            notice.parent = parent
            self._out.append(notice)
            return
        if source == "agent" and "reasoning_content" in step:
            thought = self._say(at, "thought", text_of(step["reasoning_content"]), parent)
            thought.until = marks.thought_end or thought.until
        if source == "user" or (source == "agent" and (text or marks.blank)):
            began = exported.at_time(at, marks.message_time or at[2])
            said = self._say(began, "user" if source == "user" else "agent", text, parent, images)
            said.until, said.origin = marks.message_end or said.until, marks.origin

    def _read_end(self, line: Object, at: At) -> None:
        if self._parent is not None:
            return
        step = object_at(line, "step")
        if (marks := marks_of(step, StepMarks)) and (end := marks.ends_turn):
            text = "" if end.outcome == "completed" else text_of(step.get("message"))
            ended = exported.at_time(at, end.time)
            self._out.append(TurnEnded(*ended, end.outcome, end.stop_reason, text))
        else:
            reason = string(object_at(step, "extra").get("stop_reason"))
            self._end_turn(at, OUTCOMES.get(reason, "completed"), reason or None)

    def _notice(self, at: At, sort: Sort, text: str) -> None:
        """Put out a row with the text's first line, and any more as its detail."""
        headline = text.strip().partition("\n")[0][:_HEADLINE_CHARS]
        detail = None if headline == text.strip() else text
        self._out.append(Notice(*at, sort, headline or None, detail=detail, parent=self._parent))

    # Calls and subagents.

    def _read_call(self, line: Object, at: At) -> None:
        key, given = string(line.get("key")), object_at(line, "call")
        if marks := marks_of(given, CallMarks):
            self._out += exported.call_start(at, key, given, marks, self._parent)
        else:
            call = call_start(at, key, given, string(line.get("agent")))
            call.parent = self._parent
            self._out.append(call)

    def _read_result(self, line: Object, at: At) -> None:
        key, result = string(line.get("key")), object_at(line, "result")
        marks = marks_of(result, ResultMarks)
        call = exported.call_result(at, key, result, marks) if marks else call_result(at, line)
        call.parent = self._parent
        self._out.append(call)
        if marks is None:
            self._was_refused |= call.refused and self._parent is None
            call.spawns = bool(result.get("subagent_trajectory_ref"))
            if call.refused and (said := words_with_refusal(call.output or ""))[0]:
                self._say(at, "user", said[0], self._parent).origin = said[1]

    def _read_unanswered(self, line: Object, at: At) -> None:
        call = Call(*at, string(line.get("key")), status="unfinished", parent=self._parent)
        if line.get("follower") == "agent" and line.get("agent") == "claude-code":
            call.status = "completed"  # Its converter leaves out a result that is empty.
        elif self._parent is None:
            self._paused_at = None
        self._out.append(call)

    def _read_observation(self, line: Object, at: At) -> None:
        output = text_of(object_at(line, "result").get("content"))
        self._out.append(Notice(*at, "notice", "Observation", detail=output, parent=self._parent))

    def _read_subagent(self, line: Object, at: At) -> None:
        label, key = string(line.get("label")) or "A subagent", string(line.get("key"))
        aside = line.get("aside") is True and self._parent is None
        self._out.append(Notice(*at, "subagent", label, key, parent=self._parent, aside=aside))

    def _read_missing(self, line: Object, at: At) -> None:
        name = string(line.get("name"))[:_HEADLINE_CHARS] or "it has no name"
        text = f"{string(line.get('what'))} could not be read, and is not counted: {name}"
        self._out.append(Notice(*at, "notice", text, status="failed", parent=self._parent))
        self._missing.append(name)
        amount = plural(len(self._missing), "linked file")
        told = f"{amount} could not be read or counted, starting with {one_line(self._missing[0])}"
        self._out.append(Info(*at, missing_files=told))

    # Tokens and cost.

    def _read_metrics(self, line: Object, at: At) -> None:
        metrics, parent = object_at(line, "metrics"), self._parent
        requests, usd = [], self._dollars(metrics.get("cost_usd"), at)
        if loses_count(metrics):
            self._report_bad_count(at)
        if marks := marks_of(metrics, MetricsMarks):
            requests = [exported.spent_of(at, request, parent) for request in marks.requests]
        elif (usage := usage_of(metrics)) and line.get("model") != _NO_MODEL:
            self._lacks_cost |= not usd
            summed = (count(line.get("requests")) or 1) > 1
            requests = [Spent(*at, usage, None, parent, string(line.get("model")) or None, summed)]
            requests[0].lacks_cost = not (usd or self._has_total_cost)
        for spent in requests:
            self._has_tokens = True
            self._out.append(spent)
            if parent is None and not spent.summed:
                self._out.append(Context(*at, spent.usage.input, self._context_size))
        self._add_cost(at, usd)

    def _read_totals(self, line: Object, at: At) -> None:
        """Take what no step has recorded from the totals, which include the steps' own."""
        totals = object_at(line, "metrics")
        if not self._has_tokens and loses_count(totals, "total_"):
            self._report_bad_count(at)
        if not self._has_tokens and (usage := usage_of(totals, "total_")) and usage.total:
            self._out.append(Spent(*at, usage, summed=True))
        # With files missing, the total would also pay for tokens that are not counted.
        if not self._usd or (self._lacks_cost and not self._missing):
            self._add_cost(at, max(0, self._dollars(totals.get("total_cost_usd"), at) - self._usd))

    def _dollars(self, recorded: object, at: At) -> float:
        if is_bad_cost(recorded):
            self._report_bad_count(at, BAD_COST)
        return dollars_in(recorded) or 0.0

    def _add_cost(self, at: At, usd: float) -> None:
        if usd:
            self._usd += usd
            self._out.append(Context(*at, None, None, self._usd, "USD"))

    _READERS: ClassVar[dict[str, Callable[["AtifDecoder", Object, At], None]]] = {
        "trajectory": _read_header,
        "step": _read_step,
        "end": _read_end,
        "call": _read_call,
        "result": _read_result,
        "unanswered": _read_unanswered,
        "observation": _read_observation,
        "subagent": _read_subagent,
        "missing": _read_missing,
        "metrics": _read_metrics,
        "totals": _read_totals,
    }


def _shortened(run_id: str | None) -> str | None:
    """Return the start of an id that is a UUID, and any other whole."""
    return run_id[:13] if run_id and UUID.fullmatch(run_id) else run_id
