"""The steps that a simulated agent can take, and how long each one lasts."""

from typing import Any, NamedTuple

WORKSPACE = "/srv/workspaces/shop"


class Message(NamedTuple):
    """Something said or thought. `kind` is that of the session update that carries it."""

    kind: str
    text: str


class Call(NamedTuple):
    """A tool call, with its result."""

    tool: str
    kind: str
    input: dict[str, Any]
    output: str
    seconds: float = 0.1
    failed: bool = False


Step = Message | Call


def think(text: str) -> Message:
    return Message("agent_thought_chunk", text)


def say(text: str) -> Message:
    return Message("agent_message_chunk", text)


def read(path: str, content: str) -> Call:
    return Call("Read", "read", {"file_path": f"{WORKSPACE}/{path}"}, content)


def search(pattern: str, matches: str) -> Call:
    return Call("Grep", "search", {"pattern": pattern}, matches)


def edit(path: str, old: str, new: str, error: str | None = None) -> Call:
    given = {"file_path": f"{WORKSPACE}/{path}", "old_string": old, "new_string": new}
    return Call("Edit", "edit", given, error or f"Updated {path}", failed=error is not None)


def shell(command: str, output: str, seconds: float = 0.6, exit_code: int = 0) -> Call:
    if exit_code:
        output = f"Exit code {exit_code}\n{output}"
    return Call("Bash", "execute", {"command": command}, output, seconds, bool(exit_code))


def pytest(
    target: str, passed: int, *failures: str, seconds: float = 4.2, skipped: int = 0
) -> Call:
    """Build a test run. Each failure is a test's name, a dash and its error."""
    counts = {"failed": len(failures), "passed": passed, "skipped": skipped}
    lines = ["." * passed + "F" * len(failures) + "s" * skipped]
    for failure in failures:
        name, _, error = failure.partition(" - ")
        lines += [f"{f' {name} ':_^72}", f"E   {error}"]
    summary = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    lines.append(f"{summary} in {seconds:.2f}s")
    return shell(f"pytest {target}", "\n".join(lines), seconds, exit_code=1 if failures else 0)
