"""The runs that tests go over: the samples, our own fixtures, and the corpus of real runs.

The corpus is other people's work and is not in this repository. `tests/fixtures/corpus.txt` names
its files, so that each test of an absent one is a skip that says so.
"""

import json

import pytest

from tests.support.places import CORPUS, FIXTURES, SAMPLES


def in_corpus(name, *values):
    """Return a test parameter of a corpus file's path, and any further values."""
    absent = f"../shared/corpus/{name}" if CORPUS.is_dir() else "the corpus, ../shared/corpus,"
    skip = pytest.mark.skipif(not (CORPUS / name).exists(), reason=f"{absent} is absent")
    return pytest.param(CORPUS / name, *values, id=f"corpus/{name}", marks=skip)


def in_fixtures(name, *values):
    """Return a test parameter of a fixture's path, and any further values."""
    return pytest.param(FIXTURES / name, *values, id=f"fixtures/{name}")


def only(figures, wanted):
    """Return those of the figures that `wanted` has keys for, at any depth."""
    return {
        k: only(figures[k], v) if isinstance(v, dict) else figures[k] for k, v in wanted.items()
    }


def in_folders(parameters, *folders):
    """Return the parameters whose files are in these folders of the fixtures or the corpus."""
    return [each for each in parameters if each.id.split("/")[1] in folders]


# What each fixture must give, by its path in `FIXTURES`. A new agent's folder is found by itself.
EXPECTED = {
    f"{path.parent.name}/{name}": expected
    for path in sorted(FIXTURES.glob("*/expected.json"))
    for name, expected in json.loads(path.read_bytes()).items()
}
_LISTED = [line for line in (FIXTURES / "corpus.txt").read_text().splitlines() if line[0] != "#"]
CORPUS_RUN_NAMES = [line for line in _LISTED if not line.startswith(" ")]

# Each run by its main file.
FIXTURE_RUNS = [in_fixtures(name) for name in EXPECTED]
CORPUS_RUNS = [in_corpus(name) for name in CORPUS_RUN_NAMES]
SAMPLE_RUNS = [
    pytest.param(path, id=f"samples/trace/{path.parent.name}")
    for path in sorted(SAMPLES.glob("*/trace.jsonl"))
]
RUNS = [*SAMPLE_RUNS, *FIXTURE_RUNS, *CORPUS_RUNS]
TRACES = in_folders(RUNS, "trace", "lorenz")
TRANSCRIPTS = [run for run in RUNS if run not in TRACES]

# The same, and each subagent's file, which opens as a run too.
FILES = [
    *(
        in_fixtures(path.relative_to(FIXTURES).as_posix())
        for expected in sorted(FIXTURES.glob("*/expected.json"))
        for path in sorted(expected.parent.rglob("*.jsonl"))
        if path.name != "session_index.jsonl"  # It has only Codex's titles.
    ),
    *(in_corpus(line.strip()) for line in _LISTED),
]
