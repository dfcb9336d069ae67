"""Invented OpenCode sessions, written as its database, its older folder or an export."""

import json
import sqlite3
from contextlib import closing

START = 1_772_442_000_000
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id text PRIMARY KEY, parent_id text, title text, directory text,
  version text, revert text, time_created integer, time_updated integer);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer,
  time_updated integer, data text);
CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_created integer,
  time_updated integer, data text);
CREATE TABLE credential (id text PRIMARY KEY, value text);
CREATE INDEX session_by_parent ON session (parent_id);
CREATE INDEX message_by_session ON message (session_id, time_created, id);
CREATE INDEX part_by_message ON part (message_id, id);
CREATE INDEX part_by_session ON part (session_id);
"""
REFUSED = "The user rejected permission to use this specific tool call."


def tokens(new=100, output=20, cached=1000, **more):
    return {"input": new, "output": output, "cache": {"read": cached, "write": 0}} | more


class History:
    """Every write that OpenCode makes, a second apart. A later one replaces a row with its id."""

    def __init__(self):
        self.writes = []

    @property
    def now(self):
        return START + 1000 * len(self.writes)

    def write(self, table, data):
        self.writes.append((table, self.now, json.loads(json.dumps(data))))
        return data

    def new_id(self, prefix):
        return f"{prefix}_{len(self.writes):06}"

    def session(self, session_id="ses_main", **info):
        usual = {"title": "Cart rounding", "directory": "/work/shop", "version": "1.19.5"}
        info = {"id": session_id, **usual, "time": {"created": self.now}} | info
        return Session(self, self.write("session", info))

    def statements(self, start=0, stop=None):
        for table, now, data in self.writes[start:stop]:
            rest = json.dumps({k: v for k, v in data.items() if k not in _IN_COLUMNS})
            if table == "session":
                revert = data.get("revert") and json.dumps(data["revert"])
                facts = map(data.get, ("parentID", "title", "directory", "version"))
                row = [data["id"], *facts, revert, data["time"]["created"], now]
            elif table == "message":
                row = [data["id"], data["sessionID"], data["time"]["created"], now, rest]
            else:
                row = [data["id"], data["messageID"], data["sessionID"], now, now, rest]
            changed = "(data)" if table != "session" else "(revert, title)"
            values = changed.replace("(", "(excluded.").replace(", ", ", excluded.")
            yield (
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))}) ON CONFLICT DO UPDATE"
                f" SET time_updated = excluded.time_updated, {changed} = {values}",
                row,
            )

    def to_database(self, path, start=0, stop=None):
        with closing(sqlite3.connect(path)) as database, database:
            if start == 0:
                database.executescript(SCHEMA)
            for statement in self.statements(start, stop):
                database.execute(*statement)
        return path

    def to_storage(self, folder, start=0, stop=None):
        for table, _, data in self.writes[start:stop]:
            owner = data.get("messageID") or data.get("sessionID") or "global"
            (folder / table / owner).mkdir(parents=True, exist_ok=True)
            (folder / table / owner / f"{data['id']}.json").write_text(json.dumps(data, indent=2))
        return folder

    def to_export(self, path, session_id="ses_main"):
        rows = {data["id"]: data for _, _, data in self.writes}
        own = [it for it in rows.values() if it.get("sessionID") == session_id]
        messages = [
            {"info": info, "parts": [it for it in own if it.get("messageID") == info["id"]]}
            for info in own
            if "role" in info
        ]
        path.write_text(json.dumps({"info": rows[session_id], "messages": messages}, indent=2))
        return path


_IN_COLUMNS = ("id", "sessionID", "messageID")


class Session:
    def __init__(self, history, info):
        self.history, self.info, self.prompt_id = history, info, None

    def message(self, role, **info):
        history = self.history
        usual = {"id": history.new_id("msg"), "sessionID": self.info["id"], "role": role}
        return Message(history, usual | {"time": {"created": history.now}} | info)

    def prompt(self, text=None, *parts, **info):
        message = self.message("user", **info)
        for part in (*([{"type": "text", "text": text}] if text else []), *parts):
            message.part(part)
        self.prompt_id = message.info["id"]
        return self.prompt_id

    def request(self, **info):
        usual = {"parentID": self.prompt_id, "modelID": "claude-sonnet-4-5"}
        return self.message("assistant", **usual, tokens=tokens(0, 0, 0), cost=0, **info)

    def answer(self, text="Done.", **ending):
        self.request().say(text).finish("stop", **ending)

    def run(self, tool, given, output="", **result):
        request = self.request()
        request.end(request.call(tool, given), output, **result).finish()

    def change(self, **info):
        self.history.write("session", self.info | info)


class Message:
    def __init__(self, history, info):
        self.history, self.info = history, history.write("message", info)

    def part(self, data):
        ids = {"sessionID": self.info["sessionID"], "messageID": self.info["id"]}
        return self.history.write("part", {"id": self.history.new_id("prt"), **ids} | data)

    def say(self, text, kind="text"):
        part = self.part({"type": kind, "text": "", "time": {"start": self.history.now}})
        self.part(part | {"text": text, "time": part["time"] | {"end": self.history.now}})
        return self

    def call(self, tool, given, call_id=None, **metadata):
        usual = {"type": "tool", "tool": tool, "callID": call_id or self.history.new_id("call")}
        part = self.part(usual | {"state": {"status": "pending", "input": {}}})
        state = {"status": "running", "input": given, "time": {"start": self.history.now}}
        return self.part(part | {"state": state | {"metadata": metadata}})

    def end(self, call, output="", error=None, **metadata):
        state = call["state"] | {"time": call["state"]["time"] | {"end": self.history.now}}
        if error:
            state |= {"status": "error", "error": error, "metadata": metadata}
        else:
            state |= {"status": "completed", "output": output}
            state["metadata"] = state["metadata"] | metadata
        self.part(call | {"state": state})
        return self

    def finish(self, reason="tool-calls", **info):
        self.info |= {"finish": reason, "tokens": tokens(), "cost": 0.001} | info
        self.history.write("message", self.info)
        return self.complete()

    def complete(self, **info):
        self.info |= {"time": self.info["time"] | {"completed": self.history.now}} | info
        self.history.write("message", self.info)
        return self


def shop_history():
    """The session that every agent's `home` fixture tells."""
    history, cart = History(), {"filePath": "/work/shop/cart.py"}
    main = history.session()
    main.prompt("Fix the rounding in cart.py")
    first = main.request().say("The total may be cut off, not rounded.", "reasoning")
    first.end(first.call("read", cart), "1: def total(cents):\n2:     return cut(cents)").finish()
    main.run("bash", {"command": "pytest -q"}, "AssertionError: 19.99 != 20.0", exit=1)
    main.run(
        "edit",
        cart | {"oldString": "    return cut(cents)", "newString": "    return round(cents)"},
        "Edited.",
        diff="@@ -1,2 +1,2 @@\n def total(cents):\n"
        "-    return cut(cents)\n+    return round(cents)\n",
    )
    asking, task = main.request(), {"description": "Find callers", "prompt": "Who calls total()?"}
    call = asking.call("task", task, sessionId="ses_helper")
    helper = history.session("ses_helper", parentID="ses_main", title="Find callers")
    helper.prompt(task["prompt"])
    helper.run("grep", {"pattern": "total"}, "checkout.py:8")
    helper.answer("Only checkout.py.")
    asking.end(call, "Only checkout.py.").finish()
    main.run("bash", {"command": "rm notes.txt"}, error=REFUSED)
    main.prompt("Start the shop")
    last = main.request()
    stopped = "<shell_metadata>\nUser aborted the command\n</shell_metadata>"
    last.end(last.call("bash", {"command": "python shop.py"}), stopped, exit=None)
    last.complete(error={"name": "MessageAbortedError", "data": {"message": "Aborted"}})
    return history
