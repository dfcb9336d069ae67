import pytest

from traceviz.render.highlighting import MAX_CHARS, highlight, language_of
from traceviz.render.markdown import inline_markdown, markdown, open_fence


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x onerror=alert(1)>",
        "<script>alert(1)</script>",
        "[a](javascript:alert(1))",
        "[a](JaVa&#x53;cript:alert(1))",
        "[a](data:text/html,x)",
        "[a](/page/text)",
        "<javascript:alert(1)>",
        '```"><img src=x>\n<script>\n```',
        "```html\n<img src=x>\n```",
    ],
)
def test_nothing_can_run_or_load(text):
    for html in (markdown(text), inline_markdown(text)):
        assert not any(tag in html for tag in ("<img", "<script", "<a "))


def test_a_remote_image_is_only_a_link_that_tells_the_site_nothing():
    html = markdown("![chart](https://example.org/a.png)")
    assert "<img" not in html
    assert 'href="https://example.org/a.png" target="_blank" rel="noopener noreferrer"' in html


def test_table_alignment_needs_no_inline_style():
    html = markdown("| a |\n|--:|\n| 1 |")
    assert '<td class="align-right">' in html
    assert "style" not in html


@pytest.mark.parametrize(
    ("before", "fence"),
    [("a\n", ""), ("```py\na\n", "```py\n"), ("```\na\n```\n", ""), ("````\n```\n", "````\n")],
)
def test_the_open_code_block_is_known(before, fence):
    assert open_fence(before + "```\n", len(before)) == fence


def test_code_is_highlighted_unless_large_or_unknown():
    assert '<span class="keyword">def</span>' in highlight("def f(): 1", language_of("C:\\a.py"))
    assert highlight("a < b", "no such language") == "a &lt; b"
    assert "<span" not in highlight("pass\n" * MAX_CHARS, "python")
