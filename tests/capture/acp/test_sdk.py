"""A client and an agent built on the official SDK talk through the real command."""

import asyncio
import os
import sys

import acp
import pytest
from acp import schema

from tests.capture.acp.scripts import HERE, Recorded, proxied
from tests.support.processes import PATIENCE_S, eventually


class Client:
    def __init__(self):
        self.spoken_to = asyncio.Event()

    async def session_update(self, update, **_):
        if update.session_update == "agent_message_chunk":
            self.spoken_to.set()

    async def request_permission(self, options, **_):
        outcome = schema.AllowedOutcome(outcome="selected", option_id=options[0].option_id)
        return acp.RequestPermissionResponse(outcome=outcome)

    async def create_terminal(self, **_):
        return acp.CreateTerminalResponse(terminal_id="t1")

    async def terminal_output(self, **_):
        status = schema.TerminalExitStatus(exit_code=0)
        return acp.TerminalOutputResponse(output="3 passed\n", truncated=False, exit_status=status)


async def converse(folder):
    client = Client()
    command = proxied(folder, sys.executable, HERE / "sdk_agent.py")
    async with acp.spawn_agent_process(client, *command, env=os.environ) as (agent, _):

        def ask(words):
            return agent.prompt(
                session_id="s1", prompt=[schema.TextContentBlock(type="text", text=words)]
            )

        await agent.initialize(protocol_version=1)
        await agent.new_session(cwd=str(folder), mcp_servers=[])
        assert (await ask("Test")).stop_reason == "end_turn"
        waiting = asyncio.create_task(ask("Wait"))
        await client.spoken_to.wait()
        await agent.cancel(session_id="s1")
        assert (await waiting).stop_reason == "cancelled"
        with pytest.raises(acp.RequestError):
            await ask("Crash")


def test_a_conversation_is_unchanged_and_recorded(tmp_path):
    asyncio.run(asyncio.wait_for(converse(tmp_path), PATIENCE_S))
    eventually(lambda: b"process_exit" in b"".join(Recorded(tmp_path).files.values()))
    trace = Recorded(tmp_path)
    assert trace.story == [
        *("user: Test", "call completed", "permission: Permission given: Run the tests"),
        *("completed", "user: Wait", "agent: Waiting", "cancelled", "user: Crash", "failed"),
    ]
    parsed = trace.parsed
    assert (parsed.calls[0]["output"], parsed.calls[0]["exitCode"]) == ("3 passed\n", 0)
    assert (parsed.stats["agent"], parsed.tokens) == ("sdk-agent", (40, 2))
    assert "out of ideas" in parsed.events[-1]["text"]
