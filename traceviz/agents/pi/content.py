"""A message's text and images, and what of a prompt the person typed."""

import re
from collections.abc import Sequence

from traceviz.agents.pi.wire import Block
from traceviz.model.updates import Image

_SKILL = re.compile(
    r'<skill name="([^"]+)" location="[^"]+">\n(.*?)\n</skill>(?:\n\n|\Z)', re.DOTALL
)
_FILE = re.compile(r'<file name="([^"\n]+)">(.*?)</file>(?:\n|\Z)', re.DOTALL)


def text_and_images(content: str | list[Block] | None) -> tuple[str, Sequence[Image]]:
    if content is None or isinstance(content, str):
        return content or "", ()
    if len(content) == 1 and content[0].text:
        return content[0].text, ()
    images = [
        Image(it.mime_type or "", it.data) for it in content if it.type == "image" and it.data
    ]
    return "\n\n".join([it.text for it in content if it.text]), images


def split_prompt(text: str) -> tuple[str, list[tuple[str, str]]]:
    """Return what was typed, and a headline and text for each skill or file that pi put first."""
    if not text.startswith("<"):
        return text, []
    if skill := _SKILL.match(text):
        typed = f"/skill:{skill[1]} {text[skill.end() :]}".rstrip()
        return typed, [(f"Skill loaded: {skill[1]}", skill[2])]
    files, end = [], 0
    while file := _FILE.match(text, end):
        files.append(file)
        end = file.end()
    typed = text[end:] or " ".join(f"@{it[1]}" for it in files)
    return typed, [(f"File attached: {it[1]}", it[2].strip("\n")) for it in files]
