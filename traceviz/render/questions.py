"""Pairs the questions that a call put to the user with the answers in its result."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from traceviz.agents.tool_inputs import Question, questions_of
from traceviz.timeline.bodies import Body

_MAX_QUESTIONS = 20
_MAX_CHOICES = 50
# What may follow an answer's closing quote, in a result that is written as a sentence.
_AFTER_ANSWER = re.compile(r'" (?:user notes|selected \w+):')


class Choice(NamedTuple):
    label: str
    description: str
    is_chosen: bool


class AnsweredQuestion(NamedTuple):
    text: str
    choices: list[Choice]
    answer: str | None


def answered_questions(body: Body) -> list[AnsweredQuestion]:
    """Return a call's questions, or none if its input is better shown as it stands."""
    questions = questions_of(body.data)
    fit = (question.text and len(question.choices) <= _MAX_CHOICES for question in questions)
    if not 0 < len(questions) <= _MAX_QUESTIONS or not all(fit):
        return []
    output = body.output or ""
    answers = (
        _answers_in_json(body)
        or _answers_in_sentence(questions, output)
        or _answers_in_list(questions, output)
    )
    return [_with_answer(question, answers.get(question.text)) for question in questions]


def _with_answer(question: Question, answer: str | None) -> AnsweredQuestion:
    # Several choices are joined by commas, which a label may hold too.
    is_one_label = any(label == answer for label, _ in question.choices)
    choices = [
        Choice(label, about, label == answer if is_one_label else _lists(answer, label))
        for label, about in question.choices
    ]
    return AnsweredQuestion(question.text, choices, answer)


def _lists(answer: str | None, label: str) -> bool:
    return bool(answer) and f", {label}, " in f", {answer}, "


def _answers_in_json(body: Body) -> dict[str, str]:
    """Read `{"answers": {...}}`, whose keys are the questions' texts or their ids."""
    with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
        given = json.loads(body.output or "")["answers"]
        texts = {asked.get("id"): asked["question"] for asked in body.data["questions"]}
        return {texts.get(key, key): _as_text(answer) for key, answer in given.items()}
    return {}


def _as_text(answer: Any) -> str:
    picked = answer["answers"] if isinstance(answer, dict) else answer
    return ", ".join(map(str, picked)) if isinstance(picked, list) else str(picked)


def _answers_in_list(questions: list[Question], output: str) -> dict[str, str]:
    """Read the answers that were given before the user broke off to talk the questions over."""
    rests = {it.text: output.partition(f'- "{it.text}"\n  Answer: ')[2] for it in questions}
    return {text: rest.partition('\n- "')[0].strip() for text, rest in rests.items() if rest}


def _answers_in_sentence(questions: list[Question], output: str) -> dict[str, str]:
    """Read `"question"="answer", ...`, in which quotes are not escaped."""
    answers = {}
    starts = ((output.find(f'"{question.text}"="'), question.text) for question in questions)
    for start, text in sorted(starts, reverse=True):
        if start >= 0:
            output, rest = output[:start], output[start + len(f'"{text}"="') :]
            notes = _AFTER_ANSWER.search(rest)
            answers[text] = rest[: notes.start()] if notes else rest.rpartition('"')[0]
    return answers
