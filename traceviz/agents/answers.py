"""The user's answers to a tool's questions, in each form that a result gives them."""

import json
import re
from contextlib import suppress
from typing import Any

from traceviz.agents.tool_inputs import Question, questions_of

# What may follow an answer's closing quote, in a result that is written as a sentence.
_AFTER_ANSWER = re.compile(r'" (?:user notes|selected \w+):')
_ONLY_ANSWER = re.compile(r"User (?:selected:(?: \d+\.(?= ))?|responded:|wrote:) (.+)", re.DOTALL)


def answers_in(output: str, tool_input: Any) -> dict[str, str]:
    """Return the answers by their questions' texts."""
    questions = questions_of(tool_input)
    return (
        _answers_in_json(questions, output, tool_input)
        or _answers_in_sentence(questions, output)
        or _answers_in_list(questions, output)
        or _only_answer(questions, output)
    )


def _answers_in_json(questions: list[Question], output: str, tool_input: Any) -> dict[str, str]:
    """Read `{"answers": {...}}`, whose keys are the questions' texts, ids or numbers from 0."""
    with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
        given = json.loads(output)["answers"]
        texts = {str(number): it.text for number, it in enumerate(questions)}
        texts |= {asked.get("id"): asked["question"] for asked in tool_input["questions"]}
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


def _only_answer(questions: list[Question], output: str) -> dict[str, str]:
    """Read `User selected: answer`, which does not repeat the question."""
    said = _ONLY_ANSWER.fullmatch(output) if len(questions) == 1 else None
    return {questions[0].text: said[1].strip()} if said else {}
