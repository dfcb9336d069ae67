"""`stats` starts quickly, since it imports nothing that only rows and diffs need."""

import subprocess
import sys

from tests.support import claude


def test_stats_of_a_transcript_loads_no_shell_reader_no_differ_and_no_other_decoder(tmp_path):
    records = [claude.user("Go"), claude.assistant(claude.use("a")), claude.outcome("a")]
    path = claude.write(tmp_path / "run.jsonl", records)
    command = [sys.executable, "-X", "importtime", "-m", "traceviz", "stats", path]
    told = subprocess.run(command, capture_output=True, check=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in told.splitlines()}
    assert "traceviz.agents.claude.decoder" in imported
    assert not imported & {"re2", "difflib", "traceviz.shell", "traceviz.agents.trace.decoder"}
