"""Fit the weights of the signs of a correction, and score all findings, cross-validated by session.

Run it as `python -m tests.fitting HOME LABELS`. It needs the `fit` extra.
"""

import argparse
from typing import NamedTuple
from unittest.mock import patch

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from tests.fitting import history
from tests.support.places import ROOT
from traceviz.analysis.conversation import tracker, weights
from traceviz.run import Run

FOLDS = 10
# A major correction counts for more. A message inside a moment is no clear example of the opposite.
MAJOR_WEIGHT, INSIDE_WEIGHT = 4, 0.2
# Smaller is more cautious.
REGULARISATION = 0.2


class Example(NamedTuple):
    signs: set[str]
    is_correction: bool
    weight: float


def examples_in(session):
    """One for each message that the user typed, but the first."""
    seen, signs_of = {}, tracker.signs_of

    def note(exchange, before):
        seen[exchange.message.event] = signs_of(exchange, before)
        return seen[exchange.message.event]

    with patch.object(tracker, "signs_of", note):
        Run.open(session.path, diagnose=True).diagnosis()
    labelled = {}
    for moment in session.moments:
        if moment.kind == "correction" and (message := _message_of(moment, seen)):
            labelled[message] = MAJOR_WEIGHT if moment.is_major else 1
    for message, signs in seen.items():
        is_inside = any(it.holds(message.time.timestamp()) for it in session.moments)
        weight = labelled.get(message, INSIDE_WEIGHT if is_inside else 1)
        yield Example(signs, message in labelled, weight)


def _message_of(moment, messages):
    """The message whose exchange holds a label. A queued one is typed before it is delivered."""
    at, slack = moment.at, history.SLACK_S
    if moment.via in ("queued", "interrupt"):
        return next((it for it in messages if it.time.timestamp() >= at - slack), None)
    return next((it for it in reversed(messages) if it.time.timestamp() <= at + slack), None)


def fit(examples):
    names = DictVectorizer()
    signs = names.fit_transform(dict.fromkeys(it.signs, 1) for it in examples)
    model = LogisticRegression(C=REGULARISATION, max_iter=1000)
    model.fit(
        signs.toarray(), [it.is_correction for it in examples], [it.weight for it in examples]
    )
    table = zip(names.feature_names_, (round(float(it), 1) for it in model.coef_[0]), strict=True)
    ranked = sorted((pair for pair in table if pair[1]), key=lambda pair: -pair[1])
    return {"BIAS": round(float(model.intercept_[0]), 1), "WEIGHTS": dict(ranked)}


def write(fitted):
    rows = "".join(f'    "{name}": {weight},\n' for name, weight in fitted["WEIGHTS"].items())
    text = f'"""{weights.__doc__}"""\n\nBIAS = {fitted["BIAS"]}\nWEIGHTS = {{\n{rows}}}\n'
    (ROOT / "traceviz/analysis/conversation/weights.py").write_text(text, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", help="a home folder with the sessions under .claude/projects")
    parser.add_argument("labels", help="the moments of each session, one session a line")
    parser.add_argument("--write", action="store_true", help="store the weights from all sessions")
    parser.add_argument("--misses", action="store_true", help="list what was missed, either way")
    given = parser.parse_args()
    sessions = history.load(given.home, given.labels)
    examples = [list(examples_in(session)) for session in sessions]
    score = history.Score()
    for fold in range(FOLDS):
        others = [it for number, own in enumerate(examples) if number % FOLDS != fold for it in own]
        with patch.multiple(weights, **fit(others)):
            for session in sessions[fold::FOLDS]:
                score.add(session)
    print(*score.misses * given.misses, score, sep="\n")
    if given.write:
        write(fit([it for own in examples for it in own]))


if __name__ == "__main__":
    main()
