"""The manual's DuckDB recipe, run as it stands there."""

import os
import shutil
import subprocess
import sys
from collections import Counter

import duckdb

from tests.support.examples import blocks_in
from tests.support.lines import append, call, prompt, result, under
from tests.support.places import ROOT, SAMPLES
from traceviz import read_trace


def test_the_query_agrees_with_the_stats(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "share.md").read_text("utf-8")
    [script] = blocks_in(manual.partition("## DuckDB")[2], "sh")
    query = (ROOT / "docs" / "examples" / "tools.sql").read_text("utf-8")
    runs = shutil.copytree(SAMPLES, tmp_path / SAMPLES.name)
    nested = [prompt("half \ud83d"), call("a"), under("a", call("b")), result("b", "", "failed")]
    append(runs / "nested" / "trace.jsonl", nested)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    subprocess.run(["sh", "-e", "-c", script], check=True)

    calls, failed = Counter(), Counter()
    for run in runs.glob("*/"):
        for tool in read_trace(run).stats.tool_breakdown:
            calls[tool.tool_name] += tool.count
            failed[tool.tool_name] += tool.error_count
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        rows = database.sql(query).fetchall()
    assert {row[0]: row[1:3] for row in rows} == {n: (calls[n], failed[n]) for n in calls}
