"""An agent built on the official SDK. It asks leave to run a command in the client's terminal."""

import asyncio

import acp
from acp import schema


class Agent:
    def on_connect(self, client):
        self.client = client
        self.cancelled = asyncio.Event()

    async def initialize(self, protocol_version, **_):
        info = schema.Implementation(name="sdk-agent", version="1")
        return acp.InitializeResponse(protocol_version=protocol_version, agent_info=info)

    async def new_session(self, **_):
        return acp.NewSessionResponse(session_id="s1")

    async def cancel(self, **_):
        self.cancelled.set()

    async def prompt(self, session_id, prompt, **_):
        async def send(form, kind, **fields):
            update = form(session_update=kind, **fields)
            await self.client.session_update(session_id=session_id, update=update)

        if prompt[0].text == "Crash":
            raise RuntimeError("out of ideas")
        if prompt[0].text == "Wait":
            words = schema.TextContentBlock(type="text", text="Waiting")
            await send(schema.AgentMessageChunk, "agent_message_chunk", content=words)
            await self.cancelled.wait()
            return acp.PromptResponse(stop_reason="cancelled")
        await send(schema.ToolCallStart, "tool_call", tool_call_id="c1", title="Run the tests")
        await self.client.request_permission(
            session_id=session_id,
            tool_call=schema.ToolCallUpdate(tool_call_id="c1", title="Run the tests"),
            options=[schema.PermissionOption(option_id="ok", name="Yes", kind="allow_once")],
        )
        terminal = await self.client.create_terminal(session_id=session_id, command="make")
        shown = [schema.TerminalToolCallContent(type="terminal", terminal_id=terminal.terminal_id)]
        await send(schema.ToolCallProgress, "tool_call_update", tool_call_id="c1", content=shown)
        await self.client.terminal_output(session_id=session_id, terminal_id=terminal.terminal_id)
        await send(
            schema.ToolCallProgress, "tool_call_update", tool_call_id="c1", status="completed"
        )
        usage = schema.Usage(input_tokens=40, output_tokens=2, total_tokens=42)
        await send(schema.SessionUpdateTokenUsage, "token_usage", usage=usage)
        return acp.PromptResponse(stop_reason="end_turn")


asyncio.run(acp.run_agent(Agent()))
