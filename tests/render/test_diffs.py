from traceviz.model.changes import Diff
from traceviz.render.diffs import diff_html
from traceviz.timeline.diffs import patch_of


def patch(old, new):
    return patch_of(Diff("a.py", old, new))


def test_a_change_has_three_lines_of_context():
    changed = patch("\n".join("abcdefghi"), "\n".join("abcdXfghi"))
    assert changed.lines == [" b", " c", " d", "-e", "+X", " f", " g", " h"]


def test_a_new_file_is_all_added():
    assert patch(None, "a\nb\n").lines == ["+a", "+b"]


def test_lines_that_look_like_diff_headers_are_counted():
    changed = patch("-- a\n@@", "++ b")
    assert (changed.added, changed.removed) == (1, 2)


def test_changes_far_apart_are_parted():
    same = "".join(f"{n}\n" for n in range(20))
    changed = patch(f"a\n{same}b", f"A\n{same}B")
    assert (changed.added, changed.removed) == (2, 2)
    assert diff_html("\n".join(changed.lines)).count("⋯") == 1


def test_a_huge_change_is_removed_and_added_whole():
    old, new = ("\n".join(f"{side}{n}\nsame" for n in range(1000)) for side in "ab")
    changed = patch(old, new)
    assert (changed.added, changed.removed) == (1999, 1999)


def test_the_part_of_a_line_that_differs_is_stressed_and_escaped():
    html = diff_html("-if a < b:\n+if a > b:")
    assert html == "<del>-if a <b>&lt;</b> b:\n</del><ins>+if a <b>&gt;</b> b:\n</ins>"
