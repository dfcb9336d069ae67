"""However a run reaches the disk, and however seldom a client listens, it ends with all of it."""

import asyncio
import json
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.faults.effort import scaled
from tests.faults.runs import FORMATS, append, runs, scratch_folder
from tests.support import claude
from tests.support.lines import call, encode, prompt
from tests.support.parsing import parse_file
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.live.live_run import LiveRun
from traceviz.live.throttle import Throttle
from traceviz.render.page_data import row_metadata
from traceviz.run import Run
from traceviz.sources.tail import PIECE_BYTES, tail_of
from traceviz.timeline.records import to_records
from traceviz.timeline.stream import Stream
from traceviz.web import responses
from traceviz.web.lorenz import EventsFeed
from traceviz.web.page_feeds import RowsFeed


class Client:
    """Keeps `events` as Lorenz's client does, and `rows` as our page does."""

    def __init__(self, library, issue_id):
        self.feeds = EventsFeed(library, issue_id, None), RowsFeed(library, issue_id)
        self.events, self.rows, self.rows_received = [], [], 0

    def note(self, issue_id, changed):
        for feed in self.feeds:
            feed.note(issue_id, changed)

    async def listen(self):
        for feed in self.feeds:
            async for message in feed.messages():
                self._take(json.loads(message))

    def _take(self, message):
        if "events" in message:
            assert message.get("fromIndex", 0) <= len(self.events)
            self.events[message.get("fromIndex", 0) :] = message["events"]
        elif message["type"] == "missing" or message["reset"]:
            self.rows = []
        for row in message.get("rows", ()):
            assert row[0] <= len(self.rows)
            self.rows[row[0] : row[0] + 1] = [row]
            self.rows_received += 1


def as_json(value):
    return json.loads(responses.encode(value))


def by_id(rows):
    """Rows are numbered as they are read, and a subagent's file can be read at any time."""

    def id_of(number):
        return None if number is None else rows[number][1]

    def own_id(row):
        return None if row[2] == "runtime" else row[1]  # That one counts the files as they came.

    named = [[own_id(row), *row[2:7], id_of(row[7]), id_of(row[8]), row[9]] for row in rows]
    return sorted(named, key=json.dumps)


async def follow(folder, issue_id, steps):
    """A step is a file, some bytes, whether they are read at once, and whether they are sent."""
    library = Library(FolderCatalog(folder), poll=True)
    library.start()
    client = Client(library, issue_id)

    async def read():
        if trace := await library.find(issue_id):
            await trace.catch_up()
        return trace

    with library.viewing(issue_id), library.listening(client.note):
        for name, data, is_read, is_sent in steps:
            append(folder / name, data)
            if is_read:
                await read()
            if is_sent:
                await client.listen()
        trace = await read()
        await client.listen()
    await library.stop()
    return client, trace


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=scaled(25))
@given(st.data())
def test_a_live_client_ends_equal_to_a_fresh_parse(form, data):
    run, steps = data.draw(runs(form)), []
    for name, line in run.writes:
        cut = data.draw(st.sampled_from([0, 0, -1, len(line) // 2]))
        pieces = filter(None, [line[:cut], line[cut:]])
        steps += [(name, it, data.draw(st.booleans()), data.draw(st.booleans())) for it in pieces]
    with scratch_folder() as folder:
        client, trace = asyncio.run(follow(folder, run.issue_id, steps))
        fresh = Run.open(folder / run.name)
        rows = fresh.timeline.rows
        # Only a reader that saw the file grow knows that an old run is still going.
        records = to_records(rows.top_level, fresh.bodies, stale=trace.run.stale)
        assert client.events == as_json(list(chain(*records)))
        assert by_id(client.rows) == by_id(as_json(list(map(row_metadata, rows.all))))


def test_a_row_that_does_not_change_is_sent_once_while_its_file_is_read(tmp_path):
    async def listen_at_every_pause():
        library = Library(FolderCatalog(tmp_path), poll=True)
        library.start()
        client = Client(library, "A")
        with library.viewing("A"), library.listening(client.note):
            reading = asyncio.create_task((await library.find("A")).catch_up())
            while not reading.done():
                client.note("A", set())
                await client.listen()
                await asyncio.sleep(0)
            await client.listen()
        await library.stop()
        return client

    calls = [call(str(number), "x" * (PIECE_BYTES // 20)) for number in range(50)]
    append(tmp_path / "A" / "trace.jsonl", encode([prompt(), *calls], "A"))
    client = asyncio.run(listen_at_every_pause())
    assert client.rows_received == len(client.rows) == 52


def test_a_subagent_that_begins_between_two_reads_is_nested_under_its_call(tmp_path, monkeypatch):
    path = claude.write(tmp_path / f"{claude.SESSION}.jsonl", [claude.user("Go")])
    child, settle = path.with_name("agent-a.jsonl"), Stream.settle

    def settle_and_spawn(stream):
        settle(stream)
        if not child.exists():
            claude.write(path, [claude.assistant(claude.use("task", "Agent", prompt="Look"))])
            claude.write(child, claude.of_agent("a", claude.user("Look"), claude.assistant("Seen")))

    async def read_once():
        trace = LiveRun("A", lambda: tail_of(str(path)), Throttle(), lambda *_: None)
        await trace.catch_up()
        return trace.run.timeline.rows.all[-1]

    monkeypatch.setattr(Stream, "settle", settle_and_spawn)
    assert asyncio.run(read_once()).id == parse_file(path).calls[0]["nestedEvents"][-1]["id"]
