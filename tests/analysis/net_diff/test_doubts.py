"""A file whose diff may not be exact says why."""

import json

import pytest

from tests.support.edits import ROOT, called, edit, numbered, session, shell, write
from tests.support.exports import export
from tests.support.patches import net_diff
from traceviz.analysis.net_diff.records import Reason

TEXT = numbered(30)
EDITED = TEXT.replace("line 2;", "2")
PATH = f"{ROOT}/a.go"
NOTICE = {"type": "attachment", "attachment": {"type": "edited_text_file", "filename": PATH}}


def read(text):
    rows = (f"{number:6}→{line}" for number, line in enumerate(text.splitlines(), 1))
    return called("Read", {"file_path": PATH}, "\n".join(rows))


def reasons_in(path):
    return [doubt.reason for file in net_diff(path).files for doubt in file.doubts]


def exported(path, **options):
    (copy := path.with_name("export")).write_bytes(export(path, **options)[0])
    return copy


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (edit("a.go", EDITED.replace("line 15", "LINE 15"), "line 28;", "x"), "CHANGED_BETWEEN"),
        (shell("sed -i s/a/b/ a.go"), "COMMAND"),
        (shell("sed -i s/a/b/ *.go"), "COMMAND"),
        (shell("sed -i s/a/b/ a.go && go test", is_error=True), "COMMAND"),
        (shell("npx prettier --write a.go"), "COMMAND"),
        (shell("git checkout -- ."), "REVERTED"),
        (shell("git reset --hard"), "REVERTED"),
        (read(TEXT), "CHANGED_OUTSIDE"),
        ([NOTICE], "CHANGED_OUTSIDE"),
        (edit("a.go", None, "no such text", "x"), "CHANGED_BETWEEN FRAGMENTS"),
        (read(EDITED), None),
        (shell("git checkout -b a.go; git restore --staged a.go; black --check a.go"), None),
    ],
)
def test_what_follows_an_edit(tmp_path, step, reason):
    path = session(tmp_path, edit("a.go", TEXT, "line 2;", "2"), step)
    names = (reason or "").split()
    assert [it.name for it in reasons_in(path)] == names[:1]
    assert [it.name for it in reasons_in(exported(path))] == names[-1:]


def test_a_command_that_turns_out_to_have_changed_nothing_is_forgiven(tmp_path):
    steps = write("a.go", TEXT), shell("gofmt -w a.go"), edit("a.go", TEXT, "line 2;", "2")
    assert reasons_in(session(tmp_path, *steps)) == []


def test_a_formatter_that_names_no_file_is_noted_if_it_came_after_an_edit(tmp_path):
    steps = shell("make fmt"), write("a.go", TEXT)
    assert net_diff(session(tmp_path / "before", *steps)).sweep is None
    after = net_diff(session(tmp_path / "after", *reversed(steps)))
    assert (after.sweep.preview, after.files[0].complete) == ("make fmt", True)


def test_edits_still_compose_across_a_change_by_something_else(tmp_path):
    added = "line 9;\n\tprint('debugging')"
    shifted = "// A header.\n" * 40 + TEXT.replace("line 9;", added).replace("\t", "    ")
    steps = edit("a.go", TEXT, "line 9;", added), edit("a.go", shifted, "'debugging'", "'kept'")
    [file] = net_diff(session(tmp_path, *steps)).files
    assert (file.added, file.removed, file.complete) == (1, 0, False)
    assert "+    print('kept')\n" in file.hunks[0].lines


def test_hunks_without_their_original_may_have_lost_tabs(tmp_path):
    records = edit("a.go", TEXT, "line 2;", "2")
    records[1]["toolUseResult"]["originalFile"] = None
    path = session(tmp_path, records)
    assert reasons_in(path) == reasons_in(exported(path)) == [Reason.APPROXIMATE]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([edit("a.go", None, "a", "b")], Reason.FRAGMENTS),
        ([read(TEXT), called("Write", {"file_path": PATH, "content": "x"})], Reason.REPLACED),
        ([called("NotebookEdit", {"notebook_path": PATH, "new_source": "x"})], Reason.NO_TEXT),
        ([write("a.go", "\ud800")], Reason.NOT_TEXT),
        ([write("/etc/a.go", "x")], Reason.OUTSIDE),
        ([write("../a.go", "x")], Reason.OUTSIDE),
        ([write(".git/hooks/pre-commit", "x")], Reason.OUTSIDE),
    ],
)
def test_what_is_not_recorded_or_cannot_be_applied(tmp_path, steps, reason):
    assert reasons_in(session(tmp_path, *steps)) == [reason]


@pytest.mark.parametrize("value", ["ghp_" + "a1B2c3" * 6, "/home/marjorie/notes"])
def test_a_value_that_an_export_changed(tmp_path, value):
    path = session(tmp_path, edit("a.go", TEXT, "line 2;", value))
    assert (reasons_in(path), reasons_in(exported(path))) == ([], [Reason.REDACTED])


def test_an_export_holds_neither_the_original_nor_a_hash_of_it(tmp_path):
    steps = edit("a.go", TEXT, "line 2;", "2"), edit("a.go", EDITED, "line 3;", "3")
    data = export(session(tmp_path, *steps))[0]
    marks = (json.loads(line).get("traceviz", {}) for line in data.splitlines())
    assert [it["diffs"][0]["versions"] for it in marks if "diffs" in it] == [[1, 2], [2, 3]]
    assert b"line 20" not in data
