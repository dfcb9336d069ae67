"""Edits compose into a patch that git applies, from a transcript and from its export alike."""

import random

import pytest

from tests.support import claude
from tests.support.edits import ROOT, called, details, edit, numbered, session, shell, write
from tests.support.exports import export
from tests.support.patches import applied, net_diff, patch_text
from traceviz.agents import line_diff

TEXT = numbered(30)


@pytest.fixture(params=["transcript", "export"])
def net_of(request, tmp_path):
    def net_of(*steps, turn=None):
        path = session(tmp_path, *steps)
        if request.param == "export":
            (tmp_path / "export.jsonl").write_bytes(export(path)[0])
            path = tmp_path / "export.jsonl"
        return net_diff(path, turn)

    return net_of


def figures(net):
    return {it.path: (it.status, it.added, it.removed, it.complete) for it in net.files}


def test_what_cancels_out_is_not_in_it(net_of):
    with_debug = TEXT.replace("line 3;", "line 3;\n\tdebug();")
    net = net_of(
        edit("a.go", TEXT, "line 3;", "line 3;\n\tdebug();"),
        write("scratch/try.go", "x\n"),
        write("probe.txt", "x\n"),
        shell("echo x > out.log"),
        edit("a.go", with_debug, "\n\tdebug();", ""),
        shell("rm -r scratch probe.txt out.log"),
    )
    assert net.files == []


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_give_the_last_text(net_of, seed):
    chance = random.Random(seed)
    end = chance.choice(["\n", "\r\n"])
    words = ["", "}", "\t}", "\tx = 1", "  y", "-- z", "\\ a", "…", "\f", "@@ -1 +1 @@"]

    def some_lines(most):
        return "".join(chance.choice(words) + end for _ in range(chance.randrange(most)))

    text = first = f"first{end}{some_lines(90)}" + chance.choice(["", "last"])
    steps = []
    for _ in range(chance.randrange(1, 14)):
        start = chance.randrange(len(text) + 1)
        after = text[:start] + some_lines(4) + text[start + chance.choice([0, 3, 25]) :] or "x"
        steps.append(write("a.txt", after, text))
        text = after
    net = net_of(*steps)
    assert all(file.complete for file in net.files)
    assert applied(patch_text(net), {"a.txt": first}) == {"a.txt": text}


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (TEXT, "line 1", "row 1", TEXT.replace("line 1", "row 1")),
        ("a\n\tb", "b", "b\n", "a\n\tb\n"),
        ("a\n\tb\n", "b\n", "c", "a\n\tc"),
        ("a\n\tb\nc\n", "\tb", "", "a\nc\n"),
        ("a\n\tb\nc\n", "\tb", "  b", "a\n  b\nc\n"),
        ("a\r\n\tb\r\nc\r\n", "b\nc", "b\nx\nc", "a\r\n\tb\r\nx\r\nc\r\n"),
    ],
)
def test_a_replacement_keeps_tabs_and_line_ends(net_of, before, old, new, after):
    net = net_of(edit("a b.go", before, old, new, replace_all=True, after=after))
    assert applied(patch_text(net), {"a b.go": before}) == {"a b.go": after}


def test_a_multi_edit_is_applied_in_order(net_of):
    edits = [
        {"old_string": "line 2;", "new_string": "two"},
        {"old_string": "two", "new_string": "2"},
    ]
    after, path = TEXT.replace("line 2;", "2"), f"{ROOT}/a.go"
    result = {"filePath": path, "edits": edits, **details(TEXT, after)}
    result["originalFileContents"] = result.pop("originalFile")
    net = net_of(called("MultiEdit", {"file_path": path, "edits": edits}, toolUseResult=result))
    assert applied(patch_text(net), {"a.go": TEXT}) == {"a.go": after}


def test_failed_and_refused_edits_change_nothing(net_of):
    arguments = {"file_path": f"{ROOT}/a.go", "content": "x\n"}
    refusal = "The user doesn't want to proceed with this tool use."
    steps = (called("Write", arguments, output, True) for output in ("No such folder", refusal))
    assert net_of(*steps, shell("rm b.go", is_error=True)).files == []


def test_moves_and_deletions(net_of):
    changed = TEXT.replace("line 9;", "nine")
    net = net_of(
        edit("a.go", TEXT, "line 9;", "nine"),
        shell("git mv a.go b.go && mv b.go lib"),
        edit("lib/b.go", changed, "nine", "9"),
        write("a.go", "new"),
        write("old/empty.go", ""),
        shell("mv old new; mv same.md other.md; rm gone.md"),
    )
    assert figures(net) == {
        "a.go": ("added", 1, 0, True),
        "gone.md": ("deleted", 0, 0, False),
        "lib/b.go": ("moved", 1, 1, True),
        "new/empty.go": ("added", 0, 0, True),
        "other.md": ("moved", 0, 0, True),
    }
    assert applied(patch_text(net), {"a.go": TEXT, "same.md": "s"}) == {
        "a.go": "new",
        "lib/b.go": TEXT.replace("line 9;", "9"),
        "new/empty.go": "",
        "other.md": "s",
    }


def test_a_turn_starts_from_what_the_turns_before_it_left(net_of):
    net = net_of("One", write("a.go", TEXT), "Two", edit("a.go", TEXT, "line 9;", "9"), turn=2)
    assert figures(net) == {"a.go": ("modified", 1, 1, True)}
    assert applied(patch_text(net), {"a.go": TEXT}) == {"a.go": TEXT.replace("line 9;", "9")}


def test_subagents_edits_go_by_their_time(net_of, tmp_path):
    def at(second, records):
        return [it | {"timestamp": f"2030-01-01T00:00:{second:02}Z"} for it in records]

    steps = {"a": [(1, "0", "1"), (4, "3", "4")], "b": [(2, "1", "2")]}
    for name, own in steps.items():
        records = at(0, [claude.user(name)])
        for second, old, new in own:
            records += at(second, edit("n.txt", None, f"n = {old}", f"n = {new}"))
        path = tmp_path / claude.SESSION / "subagents" / f"agent-{name}.jsonl"
        claude.write(path, claude.of_agent(name, *records))
    spawns = (called("Agent", {"prompt": it}, toolUseResult={"agentId": it}) for it in steps)
    net = net_of(write("n.txt", "n = 0\n"), *spawns, at(3, edit("n.txt", "n = 2\n", "2", "3")))
    assert applied(patch_text(net), {}) == {"n.txt": "n = 4\n"}
    assert ["." in event.id for event in net.files[0].events] == [False, True, True, False, True]


def test_a_fragment_is_placed_in_an_original_that_another_edit_recorded(tmp_path):
    steps = edit("a.go", TEXT, "line 2;", "2"), edit("a.go", None, "\tline 25;", "")
    after = TEXT.replace("line 2;", "2").replace("\tline 25;\n", "")
    net = net_diff(session(tmp_path, *steps))
    assert applied(patch_text(net), {"a.go": TEXT}) == {"a.go": after}


def test_each_hunk_names_the_edits_that_made_it(net_of):
    second = TEXT.replace("line 2;", "2")
    [file] = net_of(edit("a.go", TEXT, "line 2;", "2"), edit("a.go", second, "line 25;", "")).files
    assert [hunk.edits for hunk in file.hunks] == [[event] for event in file.events]


def test_thousands_of_files_and_of_edits_to_one(tmp_path):
    edits = [edit("a.go", None, f"line {n};", f"row {n};") for n in range(3000)]
    files = [write(f"f{n}.txt", "x\n") for n in range(1000)]
    net = net_diff(session(tmp_path, write("a.go", numbered(3000)), *edits, *files))
    made = applied(patch_text(net), {})
    assert (len(made), made["a.go"]) == (1001, numbered(3000).replace("line", "row"))


@pytest.mark.parametrize("most_pairs", [10**6, 20])
def test_a_comparison_is_right_and_unless_split_is_shortest(monkeypatch, most_pairs):
    monkeypatch.setattr(line_diff, "_MAX_PAIRS", most_pairs)
    chance = random.Random(1)
    for _ in range(300):
        old, new = (chance.choices("abcdefgh", k=chance.randrange(25)) for _ in range(2))
        signs = line_diff.signs_between(old, new)
        kept = [
            [
                line
                for line, sign in zip(lines, signs.replace(other, ""), strict=True)
                if sign == " "
            ]
            for lines, other in ((old, "+"), (new, "-"))
        ]
        assert kept[0] == kept[1]
        row = [0] * (len(new) + 1)
        for line in old:
            above, row = row, [0]
            for n, other in enumerate(new):
                row.append(above[n] + 1 if line == other else max(above[n + 1], row[n]))
        assert len(kept[0]) == row[-1] or most_pairs == 20


def test_a_removed_function_is_shown_with_its_own_brace():
    old, new = ["x", "f {", "}", "g {", "}", "end"], ["y", "f {", "}", "end"]
    assert line_diff.signs_between(old, new) == "-+  -- "
