"""Renders a unified diff as HTML."""

from markupsafe import Markup, escape

from traceviz.timeline.diffs import shared_ends

_TAGS = {"+": "ins", "-": "del"}


def diff_html(text: str) -> Markup:
    """Mark up a diff's lines. Where one line replaces one other, what differs is stressed."""
    lines = text.removesuffix("\n").split("\n")
    signs = " " + "".join(line[:1] or " " for line in lines) + "  "
    html = []
    for number, line in enumerate(lines):
        content = escape(line)
        for removed in (number, number - 1):
            around = signs[max(0, removed) : removed + 4]
            if around[1:3] == "-+" and around[0] != "-" and around[3:] != "+" and removed >= 0:
                content = _stressed(line, lines[2 * removed + 1 - number])
        tag = _TAGS.get(line[:1], "span")
        if line.startswith("@@"):
            html.append(f'<span class="skip">{"⋯" if line == "@@" else content}\n</span>')
        else:
            html.append(f"<{tag}>{content}\n</{tag}>")
    return Markup("".join(html))


def _stressed(line: str, other: str) -> Markup:
    same_start, same_end = shared_ends(line[1:], other[1:])
    start, stop = 1 + same_start, len(line) - same_end
    if stop - start > 0.7 * len(line) or start == stop:
        return escape(line)
    return Markup("{}<b>{}</b>{}").format(line[:start], line[start:stop], line[stop:])
