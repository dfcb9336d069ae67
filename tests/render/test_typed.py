from html import unescape

import pytest

from traceviz.render.markdown import markdown, typed_preview


def text_in(html):
    return "".join(unescape(piece.partition(">")[2]) for piece in f">{html}".split("<"))


@pytest.mark.parametrize(
    "pasted",
    [
        "- old_name\n+ new_name",
        "@@ -1,3 +1,3 @@\n def f():\n-    return a\n+    return b\n\n+# done",
        "def __init__(self, *args, **kwargs):\n    self._a_ = 1\n\n    return *b*",
        "-    return a\n-        b",
        "services:\n  web:\n    - a",
        "2026-01-02 10:00:00 ERROR <main> failed\n# 1\n===",
        '<div class="a">\n  &amp; \\*\n</div>',
        "> git log\n* one\n|\n* two",
    ],
)
def test_what_was_pasted_is_kept_whole(pasted):
    html = markdown(f"Look at **this** please:\n{pasted}\n\nThen `fix` it", is_typed=True)
    before, block, after = around_the_block(html)
    assert text_in(block) == f"{pasted}\n"
    assert "<strong>this</strong>" in before
    assert "<code>fix</code>" in after
    assert text_in(typed_preview(pasted)) == pasted.replace("\n\n", "\n")


def around_the_block(html):
    before, _, rest = str(html).partition("<pre>")
    block, _, after = rest.partition("</pre>")
    return before, block, after


@pytest.mark.parametrize(
    "line",
    [
        "rename __init__ and _private_ in src/**/*.py and a*b*c",
        "delete *.pyc, *.log and build/*",
        r"List<T> in C:\_work\*, &amp; <https://example.org>",
        "[a]: https://example.org",
    ],
)
def test_a_line_keeps_its_signs(line):
    assert text_in(markdown(line, is_typed=True)).strip() == line
    assert text_in(typed_preview(line)) == line


def test_a_list_is_one_and_keeps_its_own_markers():
    html = markdown("## Do\n\n2. *this*\n   + and\n7. [that](https://example.org)", is_typed=True)
    assert text_in(html).split() == ["Do", "2.", "this", "+", "and", "7.", "that"]
    assert all(tag in html for tag in ("<h2>", "<ol", "<ul>", "<em>", "<a "))


def test_a_carriage_return_breaks_the_line():
    assert "one<br>\ntwo" in markdown("one\rtwo", is_typed=True)


@pytest.mark.parametrize("text", ["<img src=x>", "a <script>\n  <img>", "[a](javascript:a)"])
def test_nothing_can_run_or_load(text):
    for html in (markdown(text, is_typed=True), typed_preview(text)):
        assert not any(tag in html for tag in ("<img", "<script", "<a "))
