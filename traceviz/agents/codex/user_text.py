"""What a user-role message holds: the user's own words, and what others put there."""

import html
import re
from typing import Any, NamedTuple

from traceviz.agents.codex.wire import field_of, json_in
from traceviz.agents.markup import tagged
from traceviz.model.updates import At, Notice

# A real prompt may begin with a tag too, so only these are taken for injected.
_SETUP = re.compile(
    r"\s*(?:</?image\b[^>]*>\s*$|# AGENTS\.md instructions"
    r"|<(?:environment_context|turn_aborted|recommended_plugins|permissions instructions"
    r"|collaboration_mode|model_switch|personality_spec|external_codex_apps_\w+"
    r"|(?:user|apps|skills|plugins)_instructions)[ >])"
)
_NEWS = re.compile(
    r"\s*(?:<(?P<tag>user_shell_command|subagent_notification|hook_prompt|user_action|skill"
    r"|goal_context|codex_internal_context|codex_delegation|heartbeat)(?: [^>]*)?>"
    r"|Warning: (?:apply_patch|The maximum number|Your account was flagged)"
    r"|(?P<summary>Another language model started to solve this problem))"
)
_HEADLINES = {
    "subagent_notification": "A subagent reported",
    "user_action": "The review's results",
    "goal_context": "Codex reminded the agent of its goal",
    "codex_internal_context": "Codex added context",
    "codex_delegation": "A message from another thread",
    "heartbeat": "An automation woke the agent",
}
_EDITOR = re.compile(
    r"\s*(?:# (?:Context from my IDE setup|Files mentioned by the user|In app browser):"
    r"|<in-app-browser-context[ >])"
)
_REQUEST = re.compile(r"^## My request( for Codex)?:", re.MULTILINE)
_REPLY_TAG = "send_user_message_question_reply"
_EXIT_CODE = re.compile(r"Exit code: (-?\d{1,10})\b")
_HEADLINE_CHARS = 200


class UserText(NamedTuple):
    typed: list[str]
    notices: list[Notice]
    # Whether the words answer a question that the agent asked without stopping.
    is_answer: bool


def read_user_text(at: At, texts: list[str]) -> UserText:
    typed, notices, is_answer = [], [], False
    for text in texts:
        if _SETUP.match(text):
            continue
        if news := _NEWS.match(text):
            notices.append(_notice_of(at, news))
        elif text.lstrip().startswith(f"<{_REPLY_TAG}>"):
            typed.append(_replies_in(tagged(text, _REPLY_TAG)))
            is_answer = True
        else:
            context, request = _split_context(text)
            if context:
                headline = f"From the editor: {_gist(context)}"
                notices.append(Notice(*at, "notice", headline, detail=context))
            if request or not context:
                typed.append(request)
    for number, notice in enumerate(notices[1:]):  # Notices of one line are told apart by key.
        notice.key, notice.begins = f"block-{number}", True
    return UserText(typed, notices, is_answer)


def answers_in(result: dict[str, Any]) -> str:
    """Return the user's answers in a result of `request_user_input`."""
    by_question = result.get("answers")
    given = by_question.values() if isinstance(by_question, dict) else ()
    lists = (answers for each in given if isinstance(answers := field_of(each, "answers"), list))
    return "\n\n".join(
        "\n".join(str(it).removeprefix("user_note: ") for it in each) for each in lists if each
    )


def _replies_in(text: str) -> str:
    replies = json_in(text)
    answers = [field_of(it, "answer") for it in (replies if type(replies) is list else [replies])]
    return "\n\n".join(str(answer) for answer in answers if answer) or text


def _split_context(text: str) -> tuple[str, str]:
    """Return what an editor has put in front of a request, and the request."""
    if not text.lstrip().startswith(("#", "<")):
        return "", text
    is_editors = bool(_EDITOR.match(text))
    if marks := [mark for mark in _REQUEST.finditer(text) if mark[1] or is_editors]:
        return text[: marks[-1].start()].strip(), text[marks[-1].end() :].strip()
    return (text.strip(), "") if is_editors else ("", text)


def _gist(context: str) -> str:
    lines = context[: 2 * _HEADLINE_CHARS].split("\n")
    return " ".join(filter(None, (it.strip("# \r") for it in lines[1:] or lines)))[:_HEADLINE_CHARS]


def _notice_of(at: At, news: re.Match[str]) -> Notice:
    text, tag = news.string, news["tag"]
    if news["summary"]:
        return Notice(*at, "notice", "A summary of the earlier conversation", detail=text)
    if tag is None:
        return Notice(*at, "notice", text.strip())
    inner = text[news.end() :].rstrip().removesuffix(f"</{tag}>").strip()
    if tag == "user_shell_command":
        result = tagged(text, "result")
        notice = Notice(*at, "command", f"! {tagged(text, 'command')}", detail=result)
        if stated := _EXIT_CODE.match(result):
            notice.exit_code = int(stated[1])
        return notice
    if tag == "hook_prompt":
        return Notice(*at, "hook", "A hook prompted the agent", detail=html.unescape(inner))
    if tag == "skill":
        return Notice(*at, "notice", f"Skill loaded: {tagged(text, 'name')}", detail=inner)
    return Notice(*at, "notice", _HEADLINES[tag], detail=tagged(inner, "results") or inner)
