"""A Claude Code session whose context grows, is compacted, and grows again."""

from tests.support.claude import assistant, encode, of_agent, outcome, system, use, user

MARKUP = "<img src=x onerror=alert(1)>"


def sized(tokens, *blocks, **fields):
    """A response to a request of that many tokens."""
    return assistant(*blocks, usage=(tokens, 0, 0, 5), **fields)


def compacted_session():
    """Its peak is 45,000 tokens. Its subagent's context and output are far larger."""
    read = {"name": "Read", "file_path": "/work/shop/cart.py"}
    subagent = of_agent(
        "a1",
        user("Look around"),
        sized(90_000, use("s", command="cat everything")),
        outcome("s", "x" * 150_000),
        sized(140_000, "Found it.", stop="end_turn"),
    )
    return encode(
        [
            user("Mend the cart"),
            sized(10_000, use("log", command=f"cat build.log {MARKUP}")),
            outcome("log", "x" * 60_000),
            sized(30_100, use("r1", **read)),
            outcome("r1", "x" * 15_000),
            sized(35_200, use("r2", **read)),
            outcome("r2", "x" * 27_000),
            sized(44_300, use("t", "Task", description="Explore", prompt="Look around")),
            *subagent,
            outcome("t", "Found it."),
            sized(45_000, "Mended.", stop="end_turn"),
            system("compact_boundary", compactMetadata={"trigger": "auto"}),
            user("So far " + "y" * 3000, isCompactSummary=True),
            user("Here is the report: " + "z" * 5980),
            sized(13_000, use("diff", command="git diff")),
            outcome("diff", "x" * 900),
            sized(13_400, "Done.", stop="end_turn"),
        ]
    )
