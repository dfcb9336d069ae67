"""Pairs the questions that a call put to the user with the answers in its result."""

from typing import NamedTuple

from traceviz.agents.answers import answers_in
from traceviz.agents.tool_inputs import Question, questions_of
from traceviz.timeline.bodies import Body

_MAX_QUESTIONS = 20
_MAX_CHOICES = 50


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
    answers = answers_in(body.output or "", body.data)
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
