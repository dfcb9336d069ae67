"""Strategies for whole runs in every format, as the writes that an agent makes, in order."""

import json
import tempfile
from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st

from tests.support import claude, codex, lines

FORMATS = ["trace", "claude", "codex"]
PLAIN_TEXTS = st.text(st.sampled_from(' xy日😀\n\r\u2028"\\<\ud83d\ude00'), max_size=4)

_ODD_IDS = ["1", "2", "3", "../1", "a/b 😀", "1.2", "0" * 300]
_call_ids = st.sampled_from(_ODD_IDS)
_counts = st.integers(0, 99)
# Seconds since the line before. None is a line with no time.
_waits = st.sampled_from([1, 1, 1, 0, 0.0005, 40, -5, None])


class Run(NamedTuple):
    issue_id: str
    # Each is a file's name in the folder, and one line of it. The first file is the run's own.
    writes: list[tuple[str, bytes]]

    @property
    def name(self):
        return self.writes[0][0]

    @property
    def data(self):
        return b"".join(line for name, line in self.writes if name == self.name)

    def save(self, folder):
        for name, line in self.writes:
            append(folder / name, line)
        return folder / self.name


def append(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)


@contextmanager
def scratch_folder():
    """A fixture would be shared by all of a test's examples."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder).resolve()


def runs(form, texts=PLAIN_TEXTS):
    return {"trace": _traces, "claude": _claude_runs, "codex": _codex_runs}[form](texts)


def _several(parts, most):
    """Each part is a list of records."""
    lists = st.lists(parts, min_size=most // 4, max_size=most)
    return lists.map(lambda drawn: [record for part in drawn for record in part])


def _alone(*strategies):
    return st.one_of(*strategies).map(lambda record: [record])


def _written(draw, records):
    """Pairs of a file and a record become writes, each with a time."""
    now, writes, only_ascii = lines.START, [], draw(st.booleans())
    for name, record in records:
        wait = draw(_waits)
        now += timedelta(seconds=wait or 0)
        timed = record | {"timestamp": None if wait is None else now.isoformat()}
        text = json.dumps(timed, ensure_ascii=only_ascii)
        writes.append((name, text.encode(errors="backslashreplace") + b"\n"))
    return writes


def _interleaved(draw, first, second):
    """Each keeps its own order."""
    turns = draw(st.permutations([0] * len(first) + [1] * len(second)))
    sources = iter(first), iter(second)
    return [next(sources[turn]) for turn in turns]


@st.composite
def _traces(draw, texts):
    sessions = st.sampled_from(["a", "a", "b", "../😀"])
    usage = st.none() | st.builds(lines.tokens, _counts, _counts)
    work = st.one_of(
        st.builds(lines.say, texts, sessions, messageId=st.sampled_from([None, "m", "n"])),
        st.builds(lines.think, texts, sessions),
        st.builds(lines.call, _call_ids, texts, sessions),
        st.builds(
            lines.result, _call_ids, texts, st.sampled_from(["completed", "failed"]), sessions
        ),
        st.builds(lines.edit, _call_ids, st.just("/w/a.py"), texts, texts, sessions),
    )
    endings = st.sampled_from(["stderr", "novel", "turn_failed", "turn_cancelled"])
    parts = st.one_of(
        _alone(work, st.builds(lines.under, _call_ids, work)),
        _alone(
            st.builds(lines.prompt, texts, sessions),
            st.builds(lines.done, sessions, usage=usage),
            st.builds(lines.line, endings, texts, sessions),
        ),
        st.builds(_split_emoji, sessions),
        st.builds(_subagent, _call_ids, _call_ids, texts, sessions),
        st.builds(_retry, sessions, st.sampled_from(["/w/0", "/w/1"])),
    )
    updates = [lines.prompt(session="a"), *draw(_several(parts, 20))]
    named = {"issueId": "T-1", "issueIdentifier": "T-1"}
    return Run("T-1", _written(draw, [("T-1/trace.jsonl", each | named) for each in updates]))


def _split_emoji(session):
    return [lines.say("a\ud83d", session), lines.say("\ude00", session)]


def _subagent(parent, child, text, session):
    work = lines.call(child, text, session), lines.result(child, text, session=session)
    return [lines.call(parent, text, session, name="Task"), *(lines.under(parent, w) for w in work)]


def _retry(session, workspace):
    restart = lines.prepared(workspace), lines.started(session), lines.prompt(session=session)
    return [lines.exited(session), *restart]


@st.composite
def _claude_runs(draw, texts):
    own, session = f"{claude.SESSION}.jsonl", {"sessionId": claude.SESSION, "cwd": "/w"}

    def work(prefix):
        ids = _call_ids.map(lambda name: prefix + name)
        blocks = st.one_of(
            texts,
            texts.map(lambda text: {"type": "thinking", "thinking": text}),
            st.builds(claude.use, ids, command=texts),
            st.builds(
                claude.use,
                ids,
                st.just("Edit"),
                file_path=st.just("/w/a.py"),
                old_string=texts,
                new_string=texts,
            ),
        )
        reply = st.builds(
            claude.assistant,
            blocks,
            id=st.sampled_from([f"{prefix}m{number}" for number in range(4)]),
            stop=st.sampled_from([None, "tool_use", "end_turn"]),
            usage=st.tuples(_counts, _counts, _counts, _counts),
        )
        return _alone(reply, st.builds(claude.outcome, ids, texts, st.booleans()))

    interruption = claude.user("[Request interrupted by user]")
    troubles = [
        [interruption],
        [claude.system("api_error", retryAttempt=1, maxRetries=3, retryInMs=500)],
        [claude.assistant("API Error: 529", id="e", isApiErrorMessage=True)],
        [claude.system("compact_boundary"), claude.user("So far", isCompactSummary=True)],
        [claude.system("turn_duration", durationMs=5)],
        [{"type": "summary", "summary": "A title"}],
        [{"type": "novel"}],
    ]
    parts = st.one_of(work(""), work(""), _alone(texts.map(claude.user)), st.sampled_from(troubles))
    records = [(own, claude.user("Go"))]
    for agent in [f"a{number}" for number in range(draw(st.integers(0, 2)))]:
        records += [(own, each) for each in draw(_several(parts, 5))]
        task, call_id = f"Look at {agent}", f"spawn-{agent}"
        records.append((own, claude.assistant(claude.use(call_id, "Agent", prompt=task), id=agent)))
        place = draw(st.sampled_from([own, "agent-{}.jsonl", "{1}/subagents/agent-{0}.jsonl"]))
        inner = claude.of_agent(agent, claude.user(task), *draw(_several(work(agent), 6)))
        child = [(place.format(agent, claude.SESSION), each) for each in inner]
        records += _interleaved(draw, child, [(own, each) for each in draw(_several(work(""), 3))])
        if draw(st.booleans()):
            link = {"toolUseResult": {"agentId": agent}}
            records.append((own, claude.outcome(call_id, "ok", draw(st.booleans()), **link)))
    records += [(own, each) for each in draw(_several(parts, 12))]
    numbers, latest, linked = count(), {}, []
    for name, record in records:
        chain, uuid = record.get("agentId"), f"u{next(numbers)}"
        linked.append((name, record | session | {"uuid": uuid, "parentUuid": latest.get(chain)}))
        latest[chain] = uuid
    return Run(claude.SESSION, _written(draw, linked))


@st.composite
def _codex_runs(draw, texts):
    own = "sessions/2026/03/02/rollout-a.jsonl"

    def work(prefix):
        ids = _call_ids.map(lambda name: prefix + name)
        outputs = st.builds("Exit code: {}\nOutput:\n{}".format, st.integers(0, 1), texts)
        summary = texts.map(lambda text: [{"type": "summary_text", "text": text}])
        return _alone(
            st.builds(codex.message, st.just("assistant"), texts),
            st.builds(codex.item, st.just("reasoning"), summary=summary),
            st.builds(codex.function, ids, cmd=texts),
            st.builds(codex.output, ids, outputs | texts),
            st.builds(codex.event, st.just("exec_command_end"), call_id=ids, exit_code=_counts),
            st.builds(codex.counted, _counts, _counts),
        )

    events = ["task_started", "task_complete", "turn_aborted", "stream_error", "error", "novel"]
    parts = st.one_of(
        work(""),
        _alone(st.builds(codex.message, st.just("user"), texts)),
        _alone(st.builds(codex.event, st.sampled_from(events), message=texts)),
    )
    records = [(own, codex.meta()), (own, codex.message("user", "Go"))]
    for agent in [f"a{number}" for number in range(draw(st.integers(0, 2)))]:
        call_id, answer = f"spawn-{agent}", json.dumps({"agent_id": agent})
        spawn = codex.function(call_id, "spawn_agent"), codex.output(call_id, answer)
        records += [(own, each) for each in [*draw(_several(parts, 5)), *spawn]]
        inner = [codex.meta(agent, codex.THREAD), codex.event("task_started")]
        inner += draw(_several(work(agent), 6))
        inner += [codex.event("task_complete")] if draw(st.booleans()) else []
        child = [(f"sessions/2026/03/02/rollout-b{agent}.jsonl", each) for each in inner]
        records += _interleaved(draw, child, [(own, each) for each in draw(_several(parts, 3))])
    records += [(own, each) for each in draw(_several(parts, 12))]
    return Run(codex.THREAD, _written(draw, records))
