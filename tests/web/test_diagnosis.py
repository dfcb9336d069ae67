import asyncio

from tests.support.lines import START, append, call, done, encode, prompt, result
from tests.support.places import SAMPLES
from tests.support.processes import run_json
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library

TICKETS = "/api/v1/tickets"


def failures(start, stop):
    for n in range(start, stop):
        yield from (call(f"c{n}", "pytest"), result(f"c{n}", "Error: refused", "failed"))


def test_the_route_agrees_with_the_command(start_server):
    server = start_server("serve", SAMPLES)
    for issue in ("SHOP-212", "SHOP-219"):
        answer = server.get(f"{TICKETS}/{issue}/diagnosis").json()
        assert [answer] == run_json("diagnose", SAMPLES / issue)
    assert server.get(f"{TICKETS}/SHOP-0/diagnosis").status_code == 404


def test_it_follows_a_file_that_grows_and_is_replaced(start_server, tmp_path):
    path = append(tmp_path / "traces" / "T-1" / "trace.jsonl", [])
    server = start_server("serve", tmp_path / "traces")

    def loops():
        findings = server.get(f"{TICKETS}/T-1/diagnosis").json()["findings"]
        return [finding["rounds"] for finding in findings if finding["kind"] == "loop"]

    assert loops() == []
    append(path, [prompt(), *failures(0, 5)], start=START)
    assert loops() == [5]
    append(path, [60, *failures(5, 9), done()], start=START)
    assert loops() == [9]
    assert [server.get(f"{TICKETS}/T-1/diagnosis").json()] == run_json("diagnose", path)
    path.write_bytes(encode([prompt("Again"), *failures(0, 6), done()]))
    assert loops() == [6]


def test_callers_that_overlap_or_leave_count_each_event_once(tmp_path):
    append(tmp_path / "T-1" / "trace.jsonl", [prompt(), *failures(0, 3000), done()])

    async def diagnose():
        library = Library(FolderCatalog(tmp_path), poll=True)
        library.start()
        trace = await library.find("T-1")
        with library.viewing("T-1"):
            await trace.catch_up()
            leaver = asyncio.create_task(trace.diagnosis())
            await asyncio.sleep(0)
            leaver.cancel()
            answers = await asyncio.gather(trace.diagnosis(), trace.diagnosis())
        await library.stop()
        return answers

    assert [answer.work.actions for answer in asyncio.run(diagnose())] == [3000, 3000]
