"""OpenCode's records, as updates. When a whole store is opened, its sessions follow each other."""

import re
from collections.abc import Callable

from traceviz.agents.json_lines import BadLine, RecordReader, check_nesting, whole_number
from traceviz.agents.opencode.diffs import asked_diffs, recorded_diffs
from traceviz.agents.opencode.objects import items, text, to_datetime
from traceviz.agents.opencode.tools import REFUSAL, SPAWNING_TOOLS, STOPPED, WAITING_TOOLS, kind_of
from traceviz.agents.opencode.wire import Record
from traceviz.agents.tool_inputs import command_of
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.requests import Usage
from traceviz.model.updates import At, Call, Context, Image, Notice, Role, Runtime, Spent, Wait

_IMAGE = re.compile(r"data:(image/[\w.+-]+);base64,")
_HEADLINE_CHARS = 200
_IDENTIFIER_CHARS = 13


class OpenCodeDecoder(TranscriptDecoder[Record]):
    _reader = RecordReader(Record, dict)

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        # Of the current session: what it has cost, and when each of its turns began.
        self._cost = 0.0
        self._turn_times: list[int] = []

    def _read(self, record: Record, raw: bytes, start: int, stop: int) -> None:
        check_nesting(record.data)
        at: At = start, stop, to_datetime(record.at), self.shared.session
        _READERS.get(record.opencode, OpenCodeDecoder._read_other)(self, record, at)

    def _act(self, record: Record, at: At) -> None:
        if record.parent is None:
            self._work(at)

    def _read_session(self, record: Record, at: At) -> None:
        self.shared.session = record.id
        self.shared.ids.add(record.id)
        self._turn_open = self._has_turn = False
        self._cost, self._turn_times = 0.0, []
        at = *at[:3], record.id
        self._begin_session(at, record.directory or None)
        self._tell(
            at,
            issue_id=record.id,
            identifier=record.id[:_IDENTIFIER_CHARS],
            agent=f"OpenCode {record.version}".rstrip(),
            session_title=record.text,
            forked_from=record.forked_from,
        )

    def _read_other(self, record: Record, at: At) -> None:
        self._out.append(Runtime(*at, record.name or record.opencode, record.data, record.parent))

    def _read_unreadable(self, record: Record, at: At) -> None:
        raise BadLine(record.text)

    # Messages.

    def _read_prompt(self, record: Record, at: At) -> None:
        is_queued = record.queued and self._turn_open and record.parent is None
        if record.parent is None and not is_queued:
            self._start_turn(at)
            self._turn_times.append(record.at or 0)
        said = self._say(at, "user", record.text, record.parent, _images(record))
        said.origin = "queued" if is_queued else None

    def _read_text(self, record: Record, at: At) -> None:
        if record.is_summary:  # A thought about the summary is no work on the task.
            self._out.append(Runtime(*at, record.opencode, record.text, record.parent))
            return
        self._act(record, at)
        role: Role = "thought" if record.opencode == "reasoning" else "agent"
        said = self._say(at, role, record.text, record.parent, _images(record))
        said.until, said.more_follows = to_datetime(record.until) or said.until, True

    def _read_note(self, record: Record, at: At) -> None:
        headline = f"OpenCode added: {record.text.strip()[:_HEADLINE_CHARS]}"
        self._out.append(Notice(*at, "notice", headline, detail=record.text, parent=record.parent))

    def _read_subagent(self, record: Record, at: At) -> None:
        self._out.append(Notice(*at, "subagent", record.text or record.id, record.id))

    def _read_compaction(self, record: Record, at: At) -> None:
        headline = f"Context compacted ({record.name})"
        self._out.append(Notice(*at, "compaction", headline, record.id, parent=record.parent))

    def _read_summary(self, record: Record, at: At) -> None:
        notice = Notice(*at, "compaction", None, record.id, None, record.text, True)
        notice.parent = record.parent
        self._out.append(notice)

    # Calls.

    def _read_call(self, record: Record, at: At) -> None:
        if record.by_user:
            line = f"! {command_of(record.data) or ''}"
            self._out.append(Notice(*at, "command", line, record.id, parent=record.parent))
            return
        self._act(record, at)
        kind = kind_of(record.name)
        call = Call(*at, record.id, True, "running", None, kind, record.name or "unknown")
        call.input, call.parent = record.data, record.parent
        call.spawns = record.name in SPAWNING_TOOLS
        if kind == "edit":
            call.diffs = asked_diffs(record.data)
        self._out.append(call)
        if reason := WAITING_TOOLS.get(record.name):
            self._out.append(Wait(*at, record.id, reason))

    def _read_result(self, record: Record, at: At) -> None:
        exit_code, output = whole_number(record.metadata.get("exit")), record.text
        if record.by_user:
            notice = Notice(*at, "command", None, record.id, detail=output, parent=record.parent)
            notice.exit_code = exit_code
            self._out.append(notice)
            return
        call = Call(*at, record.id, False, "failed" if record.failed or exit_code else "completed")
        call.output, call.exit_code, call.parent = output, exit_code, record.parent
        call.images = _images(record)
        self._out.append(call)
        kind = kind_of(record.name)
        if record.failed:
            self._read_refusal(call, at)
        elif kind == "edit":
            call.diffs = recorded_diffs(record.data, record.metadata)
        elif kind == "execute" and exit_code is None and STOPPED.search(output[-1000:]):
            call.status = "cancelled"
        elif record.name in WAITING_TOOLS:
            answers = (
                ", ".join(map(text, items(it))) for it in items(record.metadata.get("answers"))
            )
            if said := "\n\n".join(filter(None, answers)):
                self._say(at, "user", said, record.parent, (), record.id).origin = "answer"

    def _read_refusal(self, call: Call, at: At) -> None:
        if not (refusal := REFUSAL.match(call.output or "")):
            return
        call.refused = True
        if not refusal["rule"]:
            self._out.append(Wait(*at, call.call_id))
        if words := refusal["words"]:
            self._say(at, "user", words, call.parent, (), call.call_id).origin = "refusal"

    # Requests, and the ends of turns.

    def _read_usage(self, record: Record, at: At) -> None:
        if (tokens := record.tokens) is None:
            return
        usage = Usage(tokens.input, tokens.output, tokens.cache_read, tokens.cache_write)
        is_main = record.parent is None and not record.is_summary
        if is_main:
            self._tell(at, model=record.name)
        model, is_free = record.name or None, not record.cost
        self._out.append(Spent(*at, usage, record.id, record.parent, model, lacks_cost=is_free))
        # A subscription or an unknown model is recorded as free, which leaves room for an estimate.
        self._cost += record.cost
        cost = (self._cost, "USD") if record.cost else (None, None)
        self._out.append(Context(*at, usage.input if is_main else None, None, *cost))

    def _read_retry(self, record: Record, at: At) -> None:
        self._out.append(Notice(*at, "notice", record.text, status="failed", parent=record.parent))

    def _read_failure(self, record: Record, at: At) -> None:
        is_abort = record.opencode == "aborted"
        if record.is_summary:
            notice = Notice(*at, "compaction", f"Context not compacted: {record.text}", record.id)
            notice.status, notice.parent = "cancelled" if is_abort else "failed", record.parent
            self._out.append(notice)
        elif record.parent is None:
            self._work(at)
        elif not is_abort:
            self._read_retry(record, at)
        if record.parent is None and is_abort:
            self._end_turn(at, "cancelled", "interrupted", "Interrupted by the user")
        elif record.parent is None:
            self._end_turn(at, "failed", None, record.text)

    def _read_end(self, record: Record, at: At) -> None:
        if record.parent is None and record.opencode == "refused":
            self._end_turn(at, "cancelled", None, "The user refused a call")
        elif record.parent is None:
            self._end_turn(at, "completed", None if record.name == "stop" else record.name or None)

    def _read_undo(self, record: Record, at: At) -> None:
        since = whole_number(record.data) or 0
        if turns := sum(time >= since for time in self._turn_times):
            self._undo(at, turns)


_READERS: dict[str, Callable[[OpenCodeDecoder, Record, At], None]] = {
    "session": OpenCodeDecoder._read_session,
    "unreadable": OpenCodeDecoder._read_unreadable,
    "prompt": OpenCodeDecoder._read_prompt,
    "text": OpenCodeDecoder._read_text,
    "reasoning": OpenCodeDecoder._read_text,
    "note": OpenCodeDecoder._read_note,
    "subagent": OpenCodeDecoder._read_subagent,
    "compaction": OpenCodeDecoder._read_compaction,
    "summary": OpenCodeDecoder._read_summary,
    "call": OpenCodeDecoder._read_call,
    "result": OpenCodeDecoder._read_result,
    "usage": OpenCodeDecoder._read_usage,
    "retry": OpenCodeDecoder._read_retry,
    "aborted": OpenCodeDecoder._read_failure,
    "error": OpenCodeDecoder._read_failure,
    "refused": OpenCodeDecoder._read_end,
    "finished": OpenCodeDecoder._read_end,
    "undo": OpenCodeDecoder._read_undo,
}


def _images(record: Record) -> list[Image]:
    return [Image(it[1], url[it.end() :]) for url in record.images if (it := _IMAGE.match(url))]
