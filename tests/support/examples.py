"""The commands that the manual shows, and what it says they print."""

import re
import shlex

_BLOCK = r"^```{}\n(.*?)^```"


def blocks_in(text, language):
    return re.findall(_BLOCK.format(language), text, re.DOTALL | re.MULTILINE)


def sessions_in(text):
    """Return each command of the `console` blocks, with the output that is shown for it."""
    pieces = (re.split(r"^\$ (.*)\n", it, flags=re.MULTILINE) for it in blocks_in(text, "console"))
    return [pair for own in pieces for pair in zip(own[1::2], own[2::2], strict=True)]


def is_shown_as(output, shown):
    """Return whether the manual shows this output. Its `…` stands for anything."""
    output, shown = (re.sub(r" +$", "", it, flags=re.MULTILINE).strip() for it in (output, shown))
    first, *others = re.split(r"\s*…\s*", shown)
    if not others:
        return output == shown
    position = len(first) if output.startswith(first) else -1
    for piece in others[:-1]:
        if position < 0 or (position := output.find(piece, position)) < 0:
            return False
        position += len(piece)
    return position >= 0 and output[position:].endswith(others[-1])


def commands_in(text):
    """Return the arguments of each `traceviz` command that begins a line of an `sh` block."""
    lines = (line for block in blocks_in(text, "sh") for line in block.splitlines())
    own = (re.split(r" [|><;&]| -- |\\$", it)[0] for it in lines if it.startswith("traceviz "))
    return [shlex.split(line, comments=True)[1:] for line in own]
