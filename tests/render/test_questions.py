import json

import pytest

from traceviz.render.questions import answered_questions
from traceviz.timeline.bodies import Body

OPTIONS = [{"label": label} for label in ("Yes", "Yes, later", "No")]
ASKED = {"questions": [{"id": it, "question": f"{it}?", "options": OPTIONS} for it in "AB"]}


def chosen(output):
    return [
        (asked.answer, [choice.label for choice in asked.choices if choice.is_chosen])
        for asked in answered_questions(Body(data=ASKED, output=output))
    ]


@pytest.mark.parametrize(
    "output",
    [
        'Answered: "B?"="Yes, No" user notes: "so so", "A?"="Yes, later". Go on.',
        'Asked:\n- "A?"\n  Answer: Yes, later\n- "B?"\n  Answer: Yes, No',
        json.dumps({"answers": {"A?": "Yes, later", "B?": "Yes, No"}}),
        json.dumps({"answers": {"A": {"answers": ["Yes, later"]}, "B": ["Yes", "No"]}}),
        json.dumps({"answers": {"0": "Yes, later", "1": "Yes, No"}}),
    ],
)
def test_each_form_of_result_gives_the_choices_made(output):
    assert chosen(output) == [("Yes, later", ["Yes, later"]), ("Yes, No", ["Yes", "No"])]


def test_an_answer_in_the_users_own_words_chooses_nothing():
    assert chosen('Answered: "A?"="say "No" to it". Go on.') == [('say "No" to it', []), (None, [])]


@pytest.mark.parametrize("output", [None, "Refused", "[]", '{"answers": 1}'])
def test_a_result_without_answers_leaves_the_questions_open(output):
    assert chosen(output) == [(None, []), (None, [])]


@pytest.mark.parametrize(
    ("offered", "output"),
    [
        ({"choices": ["Yes", "No"]}, "User selected: No"),
        ({"options": OPTIONS}, "User selected: 3. No"),
    ],
)
def test_a_single_question_is_paired_with_its_answer(offered, output):
    [asked] = answered_questions(Body(data={"question": "A?"} | offered, output=output))
    assert (asked.text, [it.label for it in asked.choices if it.is_chosen]) == ("A?", ["No"])


def test_questions_of_another_shape_are_left_as_input():
    assert answered_questions(Body(data={"questions": [{"title": "A?"}]})) == []
