"""The net diff from patches, unified diffs and whole texts."""

import pytest

from tests.support import lines
from tests.support.corpus import in_corpus
from tests.support.edits import numbered
from tests.support.exports import trace_of
from tests.support.patches import applied, net_diff, patch_text
from tests.support.places import CORPUS
from traceviz.agents.patches import diff_of_unified, diffs_of_patch
from traceviz.agents.trace.encoder import lines_of
from traceviz.model.updates import Call

CART = '''def total(items, discount=0):
    """Sum (price, quantity) pairs, less a percentage discount."""
    subtotal = sum(price for price, quantity in items)
    return subtotal * (100 - discount) / 100
'''
TEXT = "top\n" + numbered(20)
SCRIPTED = (
    "claude-code/v2.1.318-scripted/aa5f4031*.jsonl",
    "codex/v0.172.0-scripted/rollout-2026-12-25T05-43-3*.jsonl",
    "copilot/v1.0.102-scripted/events.jsonl",
    "gemini/v0.72.0-scripted/chats/session-*",
    "opencode/v1.19.5-export.json",
)


def net_of(folder, *diffs):
    """Each list of diffs is one call."""
    calls = [
        Call(0, 0, None, "s1", f"c{n}", True, "completed", kind="edit", diffs=own)
        for n, own in enumerate(diffs)
    ]
    updates = (line for call in calls for line in lines_of([call], "m"))
    return net_diff(trace_of(folder, [lines.prompt(), *updates, lines.done()]))


def patch(*rows):
    return diffs_of_patch("\n".join(["*** Begin Patch", *rows, "*** End Patch"]))


@pytest.mark.parametrize("folder", [in_corpus("")])
@pytest.mark.parametrize("pattern", SCRIPTED)
def test_the_same_task_gives_the_same_files_from_each_agent(folder, pattern):
    net = net_diff(min(CORPUS.glob(pattern)))
    made = applied(patch_text(net), {"cart.py": CART})
    assert made["cart.py"] == CART.replace("sum(price for", "sum(price * quantity for")
    assert made["CHANGELOG.md"].endswith("multiplies price by quantity.\n")


def test_patches_without_numbers_are_exact_in_a_file_that_the_run_made(tmp_path):
    net = net_of(
        tmp_path,
        patch("*** Add File: a.py", "+one", "+two", "+three", "*** Add File: tmp.py", "+x"),
        patch("*** Update File: a.py", "*** Move to: b.py", "@@", " one", "-two", "+2"),
        patch("*** Delete File: tmp.py", "*** Update File: c.py", "@@", "-old", "+new"),
    )
    assert [(it.path, it.complete) for it in net.files] == [("b.py", True), ("c.py", False)]
    assert applied(patch_text(net), {}) == {"b.py": "one\n2\nthree\n"}


def test_unified_diffs_compose_without_the_rest_of_the_file(tmp_path):
    first = "@@ -20,2 +20,2 @@\n \tline 18;\n-\tline 19;\n+end\n\\ No newline at end of file\n"
    second = "@@ -1,2 +1,3 @@\n top\n+more\n \tline 0;\n"
    third = "@@ -20,3 +20,3 @@\n \tline 17;\n-\tline 18;\n+18\n end\n\\ No newline at end of file\n"
    net = net_of(tmp_path, *([diff_of_unified("a", it)] for it in (first, second, third)))
    after = TEXT.replace("top", "top\nmore").replace("\tline 18;\n\tline 19;\n", "18\nend")
    assert applied(patch_text(net), {"a": TEXT}) == {"a": after}


def test_whole_texts_compose_and_a_deleted_file_takes_its_text_along(tmp_path):
    second, third = TEXT.replace("line 3;", "3"), TEXT.replace("line 18;", "18")
    edits = ("a", TEXT, second), ("a", second, third), ("b", "bye\n", None)
    updates = (lines.edit(f"e{n}", f"/w/{it[0]}", *it[1:]) for n, it in enumerate(edits))
    net = net_diff(trace_of(tmp_path, [lines.prepared(), lines.prompt(), *updates]))
    assert [(it.added, it.removed) for it in net.files] == [(1, 1), (0, 1)]
    assert applied(patch_text(net), {"a": TEXT, "b": "bye\n"}) == {"a": third}


def test_one_hunk_from_a_bridge_is_not_taken_for_the_whole_file(tmp_path):
    update = lines.edit("e", "/w/a", "a\nb\nc\n", "a\nB\nc\n")
    update["message"]["update"]["content"][0]["_meta"] = {"kind": "update"}
    [file] = net_diff(trace_of(tmp_path, [lines.prompt(), update])).files
    assert (file.added, file.complete) == (1, False)


def test_windows_paths_are_from_the_project(tmp_path):
    update = lines.edit("e", r"c:\code\src\a.py", None, "x\n")
    net = net_diff(trace_of(tmp_path, [lines.prepared(r"C:\code"), lines.prompt(), update]))
    assert applied(patch_text(net), {}) == {"src/a.py": "x\n"}
