"""A message's blocks, and which of a user message's were typed by the user."""

import re
from collections.abc import Sequence

from traceviz.formats.codex.wire import Block
from traceviz.formats.markup import tagged
from traceviz.formats.updates import At, Image, Notice

_DATA_URL = re.compile(r"data:([\w/+.-]+);base64,")
# A real prompt may begin with a tag too, so only these are taken for injected.
_INJECTED = re.compile(
    r"\s*(?:</?image[ >]|# AGENTS\.md instructions|Warning: (?:apply_patch|The maximum number)"
    r"|<(?:environment_context|user_instructions|turn_aborted|recommended_plugins|skill"
    r"|subagent_notification|user_shell_command|user_action|hook_prompt|goal_context"
    r"|permissions instructions|collaboration_mode|codex_\w+|\w+_instructions)[ >])"
)
_EXIT_CODE = re.compile(r"Exit code: (-?\d{1,10})\b")


def texts_and_images(content: Sequence[Block] | str | None) -> tuple[list[str], list[Image]]:
    if content is None or isinstance(content, str):
        return [content] if content else [], []
    texts, images = [], []
    for block in content:
        if block.text is not None:
            texts.append(block.text)
        elif embedded := _DATA_URL.match(block.image_url or ""):
            images.append(Image(embedded[1], embedded.string[embedded.end() :]))
        else:
            texts.append(
                f"[{block.type}: {block.image_url}]" if block.image_url else f"[{block.type}]"
            )
    return texts, images


def typed(texts: list[str]) -> list[str]:
    return [text for text in texts if not _INJECTED.match(text)]


def injected_notice(at: At, text: str) -> Notice | None:
    """The injected texts that tell of something that happened."""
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
