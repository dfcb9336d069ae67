"""The benchmarks load, and their inputs are repeatable and have the figures claimed."""

from importlib import import_module

import pytest

from tests.benchmarks.__main__ import BENCHMARKS
from tests.benchmarks.generated_trace import write_trace
from tests.benchmarks.generated_transcript import write_transcript
from tests.benchmarks.reading import trace_agrees, transcript_agrees
from tests.support.processes import run_json


@pytest.mark.parametrize(
    ("write", "agrees"), [(write_trace, trace_agrees), (write_transcript, transcript_agrees)]
)
def test_a_generated_run_has_its_figures(write, agrees, tmp_path):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    figures = write(first, 0.5)
    assert write(second, 0.5) == figures
    assert first.read_bytes() == second.read_bytes()
    [stats] = run_json("stats", first)
    assert agrees(stats, figures)
    assert not agrees(stats, figures | {"toolCalls": figures["toolCalls"] + 1})


@pytest.mark.parametrize("name", BENCHMARKS)
def test_each_benchmark_loads(name):
    assert callable(import_module(f"tests.benchmarks.{name}").measure)
