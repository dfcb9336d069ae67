"""A small history, and everything that can be asked of it."""

import uuid

from tests.support import claude
from traceviz.history.history import History
from traceviz.index.parts import PARTS


def session_id(number):
    return str(uuid.UUID(int=number + 1, version=4))


def write_session(folder, number, words="hello", output="ok"):
    """Append a turn to a Claude Code transcript."""
    call = f"call-{number}-{words}"
    records = [
        claude.user(f"Say {words} {number}"),
        claude.assistant(claude.use(call, command="ls")),
        claude.outcome(call, output),
        claude.assistant({"type": "text", "text": "Done."}, stop="end_turn"),
    ]
    path = folder / f"{session_id(number)}.jsonl"
    claude.write(path, records, session=session_id(number))
    return path


def write_sessions(folder, count):
    return [write_session(folder, number) for number in range(count)]


def everything(history):
    runs = history.runs()
    return runs, {name: list(history.parts(name, runs)) for name in PARTS}


def answers(folder):
    return everything(History.open([folder]))
