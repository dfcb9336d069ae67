import asyncio
import shutil
import signal
import time
from datetime import UTC, datetime, timedelta

import pytest
from rich.cells import cell_len

from tests.cli.terminal import on_terminal
from tests.support.lines import append, call, done, prompt
from tests.support.processes import PATIENCE_S
from tests.support.runs import sh, stuck_rounds, turn
from traceviz.cli.board.app import Board, LinesWidget
from traceviz.fleet.fleet import Fleet
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library

HOSTILE = "[red]修复[/] [@click=app.quit]x[/]\x1b]0;owned\x07"
ENTER_SCREEN, LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


def write(folder, name, updates, minutes_ago=30):
    start = datetime.now(UTC) - timedelta(minutes=minutes_ago)
    return append(folder / name / "trace.jsonl", updates, name, start)


def screen(pilot):
    sheet = pilot.app.query_one(LinesWidget)
    return "\n".join(sheet.render_line(y).text.rstrip() for y in range(sheet.size.height))


async def until(pilot, *texts, gone=(), height=None):
    deadline = time.monotonic() + PATIENCE_S
    while True:
        shown = screen(pilot)
        is_sized = height in (None, len(pilot.app.query_one(LinesWidget).lines))
        if is_sized and all(it in shown for it in texts) and not any(it in shown for it in gone):
            return shown
        assert time.monotonic() < deadline, shown
        await pilot.pause(0.05)


def drive(folder, steps, size=(120, 30), silent_after_s=90):
    async def main():
        board = Board(Fleet(Library(FolderCatalog(folder)), silent_after_s))
        async with board.run_test(size=size) as pilot:
            await steps(pilot)

    asyncio.run(main())


def test_the_table_the_tape_and_a_run_s_detail(tmp_path):
    write(tmp_path, "loop", [prompt(HOSTILE), *stuck_rounds(8, took=1)])
    write(tmp_path, "fine", turn(sh("ls")), minutes_ago=10)

    async def steps(pilot):
        shown = await until(pilot, "1 needing attention", "1 completed", "`ls`", "failed 8 times")
        assert ">!loop [red]修复[/]" in shown
        await pilot.press("tab")
        await until(pilot, "[Tool failures]", "(failed, 2.0 s)", gone=["`ls`"])
        await pilot.press("tab", "tab", "enter")
        shown = await until(pilot, "Status: looping", "Critical, event 2", "tokens not recorded")
        assert shown.startswith("loop [red]修复[/] [@click=app.quit]x[/]\n")
        await pilot.press("end")
        await until(pilot, "Turn 1 started", gone=["Status: looping"])
        await pilot.press("escape", "down", "enter")
        await until(pilot, "Status: completed")
        shutil.rmtree(tmp_path / "fine")
        await until(pilot, "This trace was deleted.")
        await pilot.press("escape")
        await until(pilot, ">!loop", "1 of 1")

    drive(tmp_path, steps)


def test_the_cursor_stays_on_its_run_as_rows_move(tmp_path):
    for number in range(60):
        write(tmp_path, f"A-{number}", turn(), minutes_ago=100 + number)

    async def steps(pilot):
        await until(pilot, "60 completed")
        await pilot.press("end", "up")
        await until(pilot, "> A-58 ", "59 of 60")
        write(tmp_path, "A-58", [prompt(), *stuck_rounds(4, took=1)])
        await until(pilot, ">!A-58 ", "| 1 of 60")
        write(tmp_path, "new", [prompt(), *stuck_rounds(4, took=1)])
        await until(pilot, ">!A-58 ", "| 2 of 61")

    drive(tmp_path, steps)


def test_a_run_appears_and_goes_silent_with_no_line_written(tmp_path):
    async def steps(pilot):
        await until(pilot, "No traces yet")
        await pilot.press("down", "enter", "tab", "end")
        write(tmp_path, "A", [prompt(), call("1")], minutes_ago=0)
        await until(pilot, "silent", "waiting on `make`")

    drive(tmp_path, steps, silent_after_s=2)


def test_it_fits_any_size(tmp_path):
    for number in range(70):
        write(tmp_path, f"A-{number}", [prompt(HOSTILE * 3), call("1", HOSTILE * 3)], 30 + number)

    async def steps(pilot):
        await until(pilot, "70 needing attention")
        await pilot.press("end")
        sheet = pilot.app.query_one(LinesWidget)
        for width, height in [(80, 24), (40, 10), (10, 3), (1, 1), (9, 15), (200, 60)]:
            await pilot.resize_terminal(width, height)
            await until(pilot, ">!A-69" if width > 1 else "…", height=height)
            await pilot.press("enter")
            await until(pilot, gone=[">!"])
            await pilot.press("escape")
            await until(pilot, ">!A-69" if width > 1 else "…")
            texts = ["".join(span.text for span in line.spans) for line in sheet.lines]
            assert width < 40 or max(map(cell_len, texts)) <= width

    drive(tmp_path, steps, size=(200, 60))


@pytest.mark.parametrize("end", ["q", "\x03", signal.SIGTERM], ids=["q", "ctrl-c", "kill"])
def test_on_a_real_terminal_warnings_wait_for_the_end(tmp_path, end):
    path = write(tmp_path, "A-1", [prompt(HOSTILE), done()])
    path.write_bytes(path.read_bytes() + b"not JSON\n")
    with on_terminal("status", tmp_path, "--watch") as terminal:
        terminal.wait_for("1 completed")
        terminal.type("\r")
        terminal.wait_for("Not read: ")
        terminal.type(end) if isinstance(end, str) else terminal.process.send_signal(end)
        during, _, after = terminal.finish().partition(ENTER_SCREEN)[2].rpartition(LEAVE_SCREEN)
    assert "traceviz:" not in during
    assert "owned" not in during
    assert "skipped line 3" in after
    assert "Traceback" not in after


def test_stderr_may_go_to_a_file(tmp_path):
    log = tmp_path / "log"
    with log.open("wb") as file, on_terminal("status", tmp_path, "--watch", stderr=file) as it:
        it.wait_for("No traces yet")
        it.type("q")
        it.finish()
    assert log.read_bytes() == b""
