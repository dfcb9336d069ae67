"""The real app under uvicorn, which answers each line of its input with what it is holding.

Python collects nothing unasked, so a descriptor that waits for that shows as a leak.
"""

import asyncio
import gc
import json
import os
import socket
import sys
from collections import Counter

import uvicorn

from traceviz import create_app
from traceviz.model.requests import Request as ModelRequest

# What exists only for a client: its connection, its feeds, and the events that it asked for.
FOR_CLIENTS = {
    *("Request", "WebSocket", "Client", "RowsFeed", "EventsFeed", "TicketsFeed", "DiagnosisFeed"),
    *("ClientMessage", "SharedFeed", "LiveRun", "SourceTail", "Query", "Streamed", "ByteStore"),
}


def held():
    return {"descriptors": len(os.listdir("/proc/self/fd")), "tasks": len(asyncio.all_tasks())}


def remembered():
    gc.collect()
    names = (type(each).__name__ for each in gc.get_objects() if type(each) is not ModelRequest)
    return Counter(name for name in names if name in FOR_CLIENTS)


async def serve(folder):
    app = create_app(folder, poll=True)
    app.state.library.keep_events_s = 0
    listener = socket.create_server(("127.0.0.1", 0))
    # So that a client which does not read soon stalls the server's end.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws_per_message_deflate=False))
    serving = asyncio.create_task(server.serve([listener]))
    print(listener.getsockname()[1], flush=True)
    while question := await asyncio.to_thread(sys.stdin.readline):
        print(json.dumps({"held": held, "remembered": remembered}[question.strip()]()), flush=True)
    serving.cancel()


if __name__ == "__main__":
    gc.disable()
    asyncio.run(serve(sys.argv[1]))
