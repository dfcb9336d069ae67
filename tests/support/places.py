"""Where the tests' inputs are."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_traces"
FIXTURES = ROOT / "tests" / "fixtures"
CORPUS = ROOT.parent / "shared" / "corpus"
TRACEVIZ = [sys.executable, "-m", "traceviz"]
