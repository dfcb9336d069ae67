"""`traceviz stats`"""

import click

from traceviz.cli.results import NOT_RECORDED, coloured, json_option, print_json, read_and_warn
from traceviz.text import duration, money, one_line
from traceviz.timeline.keep import Keep
from traceviz.timeline.stats import Stats, TokenUsage, ToolStats


@click.command()
@click.argument("file")
@json_option
def stats(file: str, as_json: bool) -> None:
    """Print a trace's status, turns, tool calls and tokens.

    FILE is a trace or transcript, an issue's folder, a .gz or .zst file, or - for standard input.
    """
    figures = read_and_warn(file, Keep.FIGURES).stats()
    if as_json:
        print_json(figures)
        return
    print(one_line(" · ".join(filter(None, (figures.identifier, figures.title)))))
    for label, value in _facts(figures):
        print(f"  {label:<12}{value}")
    if figures.tool_breakdown:
        print()
        _print_tools(figures.tool_breakdown)


def _facts(figures: Stats) -> list[tuple[str, str]]:
    status: str = figures.status
    if figures.outcome not in (None, status):
        status += f" ({figures.outcome})"
    turns = f"{figures.total_turns:,}"
    if figures.total_sessions > 1:
        turns += f" in {figures.total_sessions:,} sessions"
    calls = _with_parts(
        figures.tool_calls,
        (figures.failed_tool_calls, "failed"),
        (figures.unfinished_tool_calls, "unfinished"),
        (figures.running_tool_calls, "running"),
    )
    facts = [
        ("Status", coloured(status, figures.status)),
        ("Duration", _duration(figures.duration_ms)),
        ("Turns", turns),
        ("Tool calls", calls),
        ("Tokens", _tokens(figures.token_usage)),
    ]
    if agent := ", ".join(filter(None, (figures.agent, figures.model))):
        facts.insert(0, ("Agent", one_line(agent)))
    if figures.project:
        facts.insert(0, ("Project", one_line(figures.project)))
    if cost := figures.cost:
        facts.append(("Cost", money(cost.amount, cost.currency)))
    if figures.unreadable_lines:
        facts.append(("Unreadable", f"{figures.unreadable_lines:,} of the lines"))
    return facts


def _tokens(usage: TokenUsage) -> str:
    if usage.total_tokens is None:
        return NOT_RECORDED
    return _with_parts(
        usage.total_tokens,
        (usage.input_tokens, "in"),
        (usage.cached_read_tokens, "of them cached"),
        (usage.output_tokens, "out"),
    )


def _with_parts(total: int, *parts: tuple[int | None, str]) -> str:
    told = ", ".join(f"{count:,} {label}" for count, label in parts if count)
    return f"{total:,} ({told})" if told else f"{total:,}"


def _duration(milliseconds: int | None) -> str:
    return NOT_RECORDED if milliseconds is None else duration(milliseconds)


def _print_tools(tools: list[ToolStats]) -> None:
    names = [one_line(tool.tool_name) for tool in tools]
    width = max(len(name) for name in ["Tool", *names])
    print(f"  {'Tool':<{width}}  {'Calls':>7}  {'Failed':>7}  {'Time':>13}")
    for name, tool in zip(names, tools, strict=True):
        time = _duration(tool.total_duration_ms)
        print(f"  {name:<{width}}  {tool.count:>7,}  {tool.error_count:>7,}  {time:>13}")
