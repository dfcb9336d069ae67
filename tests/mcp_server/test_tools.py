"""`traceviz mcp` as a process, through the SDK's own client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support import lines
from tests.support.runs import sh, times

SECRET = "Zq8xT4mPw7Lk2VbN9cRd"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7needle9Us8cKj"
KEY = f"-----BEGIN PRIVATE KEY-----\n{(KEY_LINE + chr(10)) * 12}-----END PRIVATE KEY-----"


@pytest.fixture
def folder(tmp_path):
    spent = lines.done(response={"stopReason": "end_turn", "usage": lines.tokens(900, 100)})
    for name in ("SHOP-1", "SHOP-2"):
        work = [
            *sh("cat .env", f"DB_PASSWORD={SECRET}"),
            *sh("cat id", KEY),
            *times(4, lambda _: sh(f"./deploy needle {SECRET}", "deploy: command not found", 127)),
            *sh("cat log", "".join(f"line {number}\n" for number in range(2000))),
        ]
        updates = [lines.prompt("Ship it"), *work, spent]
        lines.append(tmp_path / "runs" / name / "trace.jsonl", updates, name)
    return tmp_path / "runs"


def talk(folder, conversation):
    """Hold a conversation, which gets the client and a function that calls a tool."""

    async def main():
        arguments = ["-m", "traceviz", "mcp", "--dir", str(folder)]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(server) as client:

            async def ask(tool, **arguments):
                answer = await client.call_tool(tool, arguments)
                [text] = [it.text for it in answer.content]
                assert len(text) < 15_000
                assert SECRET[:10] not in text
                assert KEY_LINE[:20] not in text
                return text if answer.is_error else json.loads(text)

            await conversation(client, ask)

    asyncio.run(main())


def test_an_agent_finds_a_run_and_reads_it_redacted_and_in_pages(folder):
    async def conversation(client, ask):
        tools = (await client.list_tools()).tools
        assert [tool.annotations.read_only_hint for tool in tools] == [True] * 6

        found = await ask("search_runs", text="NEEDLE", limit=1)
        assert (found["total"], found["nextOffset"], "data" in found["notice"]) == (2, 1, True)
        [run] = found["quoted"]["runs"]
        assert any("./deploy needle [" in match["snippet"] for match in run["matches"])
        rest = await ask("search_runs", text="needle", offset=1)
        assert (rest["nextOffset"], rest["quoted"]["runs"][0] != run) == (None, True)

        [loop] = (await ask("get_findings", run=run["issueId"]))["quoted"]["findings"]
        events = await ask("list_events", run="SHOP-1", from_event=loop["firstEvent"], limit=2)
        assert [line.split()[0] for line in events["quoted"]["events"]] == ["4", "5"]
        assert (await ask("list_events", run="SHOP-1", errors_only=True))["total"] == 4

        text, offset = "", 0
        while offset is not None:
            part = await ask("get_event", run="SHOP-1", event="8", offset=offset)
            text, offset = text + part["quoted"]["text"], part["nextOffset"]
        assert text.count("line ") == 2000

        usage = await ask("get_usage", by="run")
        assert usage["quoted"]["totals"]["totalTokens"] == 2000
        assert [it["runs"] for it in (await ask("get_lessons"))["quoted"]["lessons"]] == [2]

        lines.append(folder / "SHOP-1" / "trace.jsonl", [lines.prompt("One more thing")], "SHOP-1")
        assert (await ask("search_runs", text="more thing"))["total"] == 1
        assert "One more thing" in str(await ask("list_events", run="SHOP-1", from_event="9"))

    talk(folder, conversation)


def test_a_mistake_gets_one_line_and_the_server_goes_on(folder):
    async def conversation(_, ask):
        assert "SHOP-1" in await ask("get_findings", run="SHOP")
        assert "no run has the id" in await ask("get_findings", run="../SHOP-1/trace.jsonl")
        assert "no event '99'" in await ask("get_event", run="SHOP-1", event="99")
        assert "lately" in await ask("get_usage", since="lately")
        assert (await ask("search_runs"))["total"] == 2

    talk(folder, conversation)
