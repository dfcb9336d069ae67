"""A file is rotated or deleted in the middle of a read. The result is whole, or is refused."""

import asyncio
import io

import pytest

from tests.faults.runs import append
from tests.support import claude
from tests.support.lines import call, done, encode, prompt, say
from tests.support.parsing import parse_file
from traceviz import TraceEmitter, TracevizError, read_trace
from traceviz.export.formats import write_export
from traceviz.export.options import Options
from traceviz.importing.importer import Importer
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.run import Run
from traceviz.sources.source import open_source
from traceviz.sources.tail import PIECE_BYTES
from traceviz.splitting import BATCH_BYTES

CALLS = 30
FILLING = "word " * (max(BATCH_BYTES, PIECE_BYTES) // 50)
TRACE = encode([prompt(), *(call(str(number), FILLING) for number in range(CALLS)), done()])
NEXT_TRACE = encode([say("Next"), *(say(FILLING) for _ in range(CALLS + 1))])
TRANSCRIPT = claude.encode(
    [claude.user("Go"), *(claude.assistant(claude.use(str(n), x=FILLING)) for n in range(CALLS))]
)


def renamed(path):
    path.rename(path.with_suffix(".1"))
    path.write_bytes(NEXT_TRACE)


def deleted(path):
    path.unlink()


def truncated(path):
    path.write_bytes(b"")


def rewritten(path):
    path.write_bytes(NEXT_TRACE)


def once(change, path):
    """A progress callback that makes the change when it is first called."""
    changes = [change]
    return lambda *_: changes and changes.pop()(path)


def written(folder, data):
    append(folder / "A" / "trace.jsonl", data)
    return folder / "A" / "trace.jsonl"


def read(path, change):
    return Run.open(path, progress=once(change, path)).stats().tool_calls


def read_bodies(path, change):
    with read_trace(path) as trace:
        change(path)
        return sum(getattr(event, "input", {}) == {"command": FILLING} for event in trace.events)


def export_after_reading(path, change):
    out, happen = io.BytesIO(), once(change, path)

    def progress(step, _):
        if step != "Reading":
            happen()

    write_export(open_source(path), Options(format="jsonl"), out, progress)
    append(path.with_name("out.jsonl"), out.getvalue())
    return parse_file(path.with_name("out.jsonl")).stats["toolCalls"]


def import_(path, change):
    copy = path.parents[1] / "copy" / "trace.jsonl"
    importer = Importer(open_source(path), claude.SESSION, "copy", copy, redact=False)
    importer.catch_up(live=False, progress=once(change, path))
    return parse_file(copy).stats["toolCalls"]


READERS = pytest.mark.parametrize(
    ("reader", "data"),
    [
        pytest.param(read, TRACE, id="stats"),
        pytest.param(read_bodies, TRACE, id="events"),
        pytest.param(export_after_reading, TRACE, id="export"),
        pytest.param(export_after_reading, TRANSCRIPT, id="export of a transcript"),
        pytest.param(import_, TRANSCRIPT, id="import"),
    ],
)


@READERS
@pytest.mark.parametrize("change", [renamed, deleted])
def test_a_file_that_is_moved_away_is_read_to_its_end(tmp_path, reader, data, change):
    assert reader(written(tmp_path, data), change) == CALLS


@READERS
@pytest.mark.parametrize("change", [truncated, rewritten])
def test_a_file_that_is_changed_in_place_is_refused(tmp_path, reader, data, change):
    with pytest.raises(TracevizError, match=r"trace\.jsonl.* (rewritten|no longer holds)"):
        reader(written(tmp_path, data), change)


@pytest.mark.parametrize("change", [renamed, deleted, truncated])
def test_an_import_does_not_go_on_in_a_trace_that_lost_its_start(tmp_path, change):
    source, copy = tmp_path / "run.jsonl", tmp_path / "copy" / "trace.jsonl"
    claude.write(source, [claude.user("Go")])
    importer = Importer(open_source(source), claude.SESSION, "copy", copy, redact=False)
    importer.catch_up(live=True)
    change(copy)
    claude.write(source, [claude.assistant("Done")])
    with pytest.raises(TracevizError, match="moved, deleted or cut short"):
        importer.catch_up(live=True)


@pytest.mark.parametrize("change", [deleted, truncated, lambda path: path.rename(f"{path}.1")])
def test_the_emitter_begins_a_new_file(tmp_path, change):
    with TraceEmitter(tmp_path) as emitter:
        emitter.emit("A", "A", say("Old"))
        emitter.drain()
        change(emitter.trace_path("A"))
        emitter.emit("A", "A", say("New"))
    assert parse_file(tmp_path / "A").replies == ["New"]


@pytest.mark.parametrize("change", [renamed, deleted, truncated, rewritten])
def test_a_server_starts_over(tmp_path, change):
    async def previews_shown():
        library = Library(FolderCatalog(tmp_path), poll=True)
        library.start()
        happen = once(change, path)
        with library.viewing("A"), library.listening(lambda _, changed: changed and happen()):
            await (await library.find("A")).catch_up()
            await library.rescan()
            if trace := library.viewed("A"):
                await trace.catch_up()
        await library.stop()
        return trace and [event.preview[:4] for event in trace.run.timeline.rows.all]

    path = written(tmp_path, TRACE)
    assert asyncio.run(previews_shown()) == {deleted: None, truncated: []}.get(change, ["Next"])
