"""On a team's real sessions, git makes of each patch what a plain replay of the edits does."""

import json
import os
import tarfile
from collections import Counter

import pytest

from tests.support.patches import applied, patch_text
from tests.support.places import CORPUS
from traceviz.analysis.net_diff.compose import NetDiffs
from traceviz.run import Run

ARCHIVE = CORPUS.parent / "history" / "home.tar.xz"
UNSEEN = "The text of a file that was only moved.\n"


def edits_in(path):
    """Return each edit's path, input and recorded original, with no help from the package."""
    inputs, found = {}, {}
    for line in path.read_bytes().splitlines():
        record = json.loads(line) if b"tool_use" in line else {}
        if record.get("type") == "progress":
            record = record["data"].get("message") or {}
        content = record.get("message", {}).get("content") if isinstance(record, dict) else None
        for block in content if isinstance(content, list) else ():
            if block.get("name") in ("Edit", "Write"):
                inputs[block["id"]] = block["input"]
            elif (key := block.get("tool_use_id")) in inputs and not block.get("is_error"):
                found[key] = inputs[key], record.get("toolUseResult", {}).get("originalFile")
    return found


def replayed(edits):
    text = original = edits[0][1]
    for given, _ in edits:
        if "content" in given:
            text = given["content"]
            continue
        old, new = given["old_string"], given["new_string"]
        if not new and not old.endswith("\n") and f"{old}\n" in text:
            old += "\n"
        text = text.replace(old, new, -1 if given.get("replace_all") else 1)
    return original, text


def check(net, edits, project, counts):
    originals, expected = {}, {}
    for file in net.files:
        counts[
            "complete" if file.complete else file.doubts[-1 if file.is_outside else 0].reason
        ] += 1
        if not file.complete:
            continue
        own = [edits[event.key] for event in file.events if event.key in edits]
        names = {given["file_path"] for given, _ in own}
        if len(own) == len(file.events):  # No command moved it, so its name alone picks its edits.
            names = {os.path.join(project, file.path)}
        own = [edit for edit in edits.values() if edit[0]["file_path"] in names]
        original, text = replayed(own) if own else (UNSEEN, UNSEEN)
        if original is not None:
            originals[file.old_path or file.path] = original
        if file.status != "deleted":
            expected[file.path] = text
    if any(file.complete for file in net.files):
        assert applied(patch_text(net), originals) == expected


@pytest.mark.skipif(not ARCHIVE.exists(), reason="../shared/history is absent")
def test_every_complete_file_of_every_run_and_turn(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    paths = sorted(tmp_path.glob("**/projects/*/*.jsonl"))
    of_runs, of_turns = Counter(), Counter()
    for path in paths:
        run, edits = Run.open(path), edits_in(path)
        diffs, project = NetDiffs(run.timeline, run.bodies), run.timeline.info.project
        check(diffs.of(), edits, project, of_runs)
        turns = {it.key: it.turn.number for it in run.timeline.rows.all if it.key in edits}
        for turn in diffs.changing_turns():
            own = {key: edit for key, edit in edits.items() if turns[key] == turn}
            check(diffs.of(turn), own, project, of_turns)
    print(len(paths), "sessions", of_runs, of_turns, sep="\n")
    assert of_runs["complete"] > 0.8 * of_runs.total() > 400
