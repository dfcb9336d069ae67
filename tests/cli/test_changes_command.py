"""`traceviz changes`"""

from tests.support.edits import edit, numbered, session, shell, write
from tests.support.patches import applied
from tests.support.processes import run, run_json

TEXT = numbered(9)


def two_turns(folder):
    first = edit("a.go", TEXT, "line 2;", "2"), shell("sed -i s/a/b/ b.go")
    return session(folder, "Shorten it", *first, "Add notes", write("notes.md", "é\r\n"))


def test_the_text_leads_from_each_hunk_to_its_edit_and_prompt(tmp_path):
    out = run("changes", two_turns(tmp_path), text=True).stdout
    assert out.startswith("3 files changed, +2 -1; 1 incomplete\n")
    assert '@@ -1,6 +1,6 @@ event 2 · "Shorten it"\n' in out
    assert "=== b.go (incomplete)\n! A shell command changed it" in out


def test_json_of_the_run_and_of_a_turn(tmp_path):
    path, keys = two_turns(tmp_path), ("path", "added", "removed", "complete", "eventIds")
    [whole], [second] = run_json("changes", path), run_json("changes", path, "--turn", 2)
    assert [[file[key] for key in keys] for file in whole["files"][:2]] == [
        ["a.go", 1, 1, True, ["2"]],
        ["b.go", 0, 0, False, ["3"]],
    ]
    assert second["files"] == whole["files"][2:]
    missing = run("changes", path, "--turn", 3, text=True)
    assert missing.returncode != 0
    assert "the run has 2 turns" in missing.stderr


def test_a_patch_from_an_import_applies_and_names_what_it_leaves_out(tmp_path):
    assert run("import", two_turns(tmp_path), "--dir", tmp_path / "traces").returncode == 0
    done = run("changes", next(tmp_path.glob("traces/*/trace.jsonl")), "--patch")
    made = applied(done.stdout.decode(), {"a.go": TEXT})
    assert made == {"a.go": TEXT.replace("line 2;", "2"), "notes.md": "é\r\n"}
    assert done.stderr.startswith(b"traceviz: left out b.go: A shell command")


def test_trace_text_stays_text_in_the_terminal_and_in_headers(tmp_path):
    name = 'a\x1b[2J"\ndiff --git b c\\.txt'
    path = session(tmp_path, "Go \x1b]0;title\x07on", write(name, "\x1b[31mred\n"))
    assert b"\x1b" not in run("changes", path).stdout + run("changes", path, "--json").stdout
    patch = run("changes", path, "--patch").stdout.decode()
    assert "\x1b" not in patch.partition("@@")[0]
    assert applied(patch, {}) == {name: "\x1b[31mred\n"}
