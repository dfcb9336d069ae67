"""A message's blocks, and which of a user message's were typed by the user."""

import re
from collections.abc import Sequence

from traceviz.agents.codex.wire import Block
from traceviz.agents.markup import tagged
from traceviz.model.updates import At, Image, Notice

_DATA_URL = re.compile(r"data:([\w/+.-]+);base64,")
# A real prompt may begin with a tag too, so only these are taken for injected.
_INJECTED = re.compile(
    r"\s*(?:</?image\b[^>]*>\s*$|# AGENTS\.md instructions"
    r"|Warning: (?:apply_patch|The maximum number)"
    r"|<(?:environment_context|turn_aborted|recommended_plugins|skill|subagent_notification"
    r"|user_shell_command|user_action|hook_prompt|goal_context|codex_internal_context"
    r"|permissions instructions|collaboration_mode|(?:user|apps|skills|plugins)_instructions)[ >])"
)
_EXIT_CODE = re.compile(r"Exit code: (-?\d{1,10})\b")


def texts_and_images(content: Sequence[Block] | str | None) -> tuple[list[str], list[Image]]:
    if content is None or isinstance(content, str):
        return [content] if content else [], []
    texts, images = [], []
    for block in content:
        url = block.image_url.get("url") if isinstance(block.image_url, dict) else block.image_url
        if block.text is not None:
            texts.append(block.text)
        elif embedded := _DATA_URL.match(str(url)):
            images.append(Image(embedded[1], embedded.string[embedded.end() :]))
        else:
            texts.append(f"[{block.type}: {url}]" if url else f"[{block.type}]")
    return texts, images


def typed(texts: list[str]) -> list[str]:
    return [text for text in texts if not _INJECTED.match(text)]


def injected_notice(at: At, text: str) -> Notice | None:
    """Return a notice for an injected text that tells of something that happened."""
    if text.startswith("<user_shell_command>"):
        result = tagged(text, "result")
        notice = Notice(*at, "command", f"! {tagged(text, 'command')}", detail=result)
        if stated := _EXIT_CODE.match(result):
            notice.exit_code = int(stated[1])
        return notice
    if text.startswith("<subagent_notification>"):
        return Notice(
            *at, "notice", "A subagent reported", detail=tagged(text, "subagent_notification")
        )
    return None
