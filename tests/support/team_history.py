"""A small history of Claude Code sessions, for the pages and routes that ask about all runs."""

from datetime import UTC, datetime

from tests.support import claude

CART, TILL, BLOG = (f"{digit * 8}-0000-4000-8000-000000000001" for digit in "abc")
PRICED, UNPRICED = "claude-sonnet-4-5", "<i>home-made</i>"
MARKUP = "<img src=x onerror=alert(1)>"
_NOT_READ = "File has not been read yet. Read it first before writing to it."


def write_session(folder, session, day, project, prompt, output="ok", model=PRICED):
    """One that writes a file before reading it, at noon of a day in March 2026.

    It uses a million output tokens, which at `PRICED`'s list price are $15.
    """
    free = {"model": model, "usage": (0, 0, 0, 0)}
    write = {"file_path": f"/work/{project}/src/{session[0]}.py", "content": "total = 1\n"}
    records = [
        claude.user(prompt, gitBranch=f"{project}-work"),
        claude.assistant(claude.use(f"{session}-1", "Write", **write), **free),
        claude.outcome(f"{session}-1", f"<tool_use_error>{_NOT_READ}</tool_use_error>", True),
        claude.assistant(claude.use(f"{session}-2", command="cat notes"), **free),
        claude.outcome(f"{session}-2", output),
        claude.assistant(claude.use(f"{session}-3", "Write", **write), **free),
        claude.outcome(f"{session}-3"),
        claude.assistant("Done.", stop="end_turn", model=model, usage=(0, 0, 0, 1_000_000)),
    ]
    start, path = datetime(2026, 3, day, 12).astimezone(UTC), folder / f"{session}.jsonl"
    claude.write(path, records, session=session, start=start, cwd=f"/work/{project}")
    return path


def write_history(folder):
    write_session(folder, CART, 2, "shop", "Mend the cart", f"🙂 {MARKUP} roundHalfEven(x)")
    write_session(folder, TILL, 4, "shop", "Count the till")
    write_session(folder, BLOG, 17, "blog", "Draft a post", "see roundHalfEven", UNPRICED)
    return folder
