"""Small histories of Claude Code sessions, and the lessons in them."""

from datetime import timedelta
from itertools import count
from pathlib import Path

from tests.support import claude
from tests.support.lines import START
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.lessons.report import lessons

_numbers = count(1)


def call(tool, output="ok", fails=False, **given):
    call_id = f"toolu_{next(_numbers):020}"
    asked = claude.assistant(claude.use(call_id, tool, **given))
    return [asked, claude.outcome(call_id, output, fails)]


def ran(command, output="ok"):
    return call("Bash", output, command=command)


def failed(command, output):
    return call("Bash", f"Exit code 1\n{output}", True, command=command)


def edited(old="a = 1", new="a = 2", path="/work/shop/cart.py"):
    return call("Edit", file_path=path, old_string=old, new_string=new)


def missed(path):
    return call(
        "Read", "<tool_use_error>File does not exist.</tool_use_error>", True, file_path=path
    )


def said(text):
    return [claude.assistant(text, stop="end_turn")]


def typed(text):
    return [claude.user(text)]


def records_of(*steps):
    return [record for step in (typed("Work on the cart"), *steps) for record in step]


def session(*steps, days=0, cwd="/work/shop", records=None):
    """Write a session into the test's own home, and return its file."""
    number = next(_numbers)
    name = f"{number:08x}-0000-4000-8000-000000000001"
    path = Path.home() / ".claude" / "projects" / "shop" / f"{name}.jsonl"
    start = START + timedelta(days=days)
    return claude.write(path, records or records_of(*steps), session=name, start=start, cwd=cwd)


def twice(steps):
    """Write two sessions that each take the steps which a function returns."""
    return [session(*steps(), days=day) for day in (0, 1)]


def learned(kind=None, **filters):
    found = lessons(History.open(), Filters(**filters), 0).lessons
    return [lesson for lesson in found if kind in (None, lesson.kind)]
