"""Where the tests' inputs are."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_traces"
CORPUS = ROOT.parent / "shared" / "corpus"
TRACEVIZ = [sys.executable, "-m", "traceviz"]

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="the corpus of real traces is not at ../shared/corpus"
)
