import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from rich.cells import cell_len

from tests.cli.terminal import on_terminal
from tests.support.lines import append, call, done, prompt, tokens
from tests.support.processes import run

TITLE = "修复 the checkout tests, which have been failing ever since the cart was rewritten"
COMMAND = "pytest tests/test_checkout.py --maxfail 1"


@pytest.fixture
def folder(tmp_path):
    start = datetime.now(UTC) - timedelta(minutes=30)
    fine = [prompt("Tidy \x1b]0;owned\x07\x1b[2Jup"), done(usage=tokens(1200, 34))]
    append(tmp_path / "A-1" / "trace.jsonl", fine, "A-1", start)
    append(tmp_path / "A-2" / "trace.jsonl", [prompt(TITLE), call("1", COMMAND)], "A-2", start)
    return tmp_path


def shown(folder, **options):
    with on_terminal("status", folder, stderr=subprocess.DEVNULL, **options) as terminal:
        return terminal.finish()


def test_a_pipe_gets_each_trace_whole_on_one_line(folder):
    finished = run("status", folder, env=os.environ | {"COLUMNS": "40"})
    totals, _, *table = finished.stdout.decode().splitlines()
    assert totals.startswith("1 running, 1 needing attention, 0 failed, 1 completed, 1,234 tokens")
    headings, silent, fine = (re.split(r"\s\s+", line) for line in table)
    named = "Id Title Agent Status Updated Age Turns Tokens Errors Health Last activity"
    assert " ".join(headings) == named
    assert silent[:4] + silent[6:8] == ["A-2", TITLE, "not recorded", "silent", "1", silent[2]]
    assert silent[-1].endswith(f"waiting on `{COMMAND}`.")
    assert (*fine[:2], fine[7]) == ("A-1", "Tidy up", "1,234")
    assert b"\x1b" not in finished.stdout


@pytest.mark.parametrize("columns", [30, 80, 160])
def test_it_fits_a_terminal_and_never_cuts_a_reason(folder, columns):
    text = shown(folder, columns=columns, NO_COLOR="1")
    assert max(map(cell_len, text.splitlines())) <= columns
    assert f"waiting on `{COMMAND}`." in " ".join(text.split())
    assert ("No room for" in text) == (columns < 160)
    assert "\x1b" not in text


def test_a_terminal_gets_colour(folder):
    assert "\x1b[33msilent" in shown(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_columns_line_up_in_any_encoding(folder, encoding):
    text = shown(folder, NO_COLOR="1", PYTHONIOENCODING=encoding)
    rows = [line for line in text.splitlines() if line.startswith(("Id", "A-"))]
    starts = {cell_len(re.split("Status|silent|completed", row)[0]) for row in rows}
    assert (len(rows), len(starts)) == (3, 1)
    assert ("..." if encoding == "ascii" else "…") in rows[1]


def test_an_empty_folder(tmp_path):
    assert run("status", tmp_path).stdout == b"No traces yet.\n"
