import pytest

from traceviz.render.terminal import as_left_on_screen, coloured


@pytest.mark.parametrize(
    ("output", "html"),
    [
        ("\x1b[31m<b>\x1b[0m&", '<span class="ansi-1">&lt;b&gt;</span>&amp;'),
        ("\x1b[1;92mok", '<span class="ansi-bold ansi-2">ok</span>'),
        ("\x1b[38;2;0;0;200mblue", '<span class="ansi-4">blue</span>'),
        ("\x1b[41;37mFAIL", '<span class="ansi-1 ansi-tint">FAIL</span>'),
        ("\x1b[31ma\nb", '<span class="ansi-1">a</span>\n<span class="ansi-1">b</span>'),
        ("\x1b[2J\x1b[Ha\0\x07b", "ab"),
        ("\x1b]8;;https://example.org\x07text\x1b]8;;\x07", "text"),
        ("\x1b[38;5;999m\x1b[38;2m\x1b[0mtext", "text"),
    ],
)
def test_colours_become_classes_and_other_codes_go(output, html):
    assert coloured(output) == html


def test_a_colour_left_on_does_not_reach_the_next_output():
    coloured("\x1b[31mred")
    assert coloured("plain\x1b[0m") == "plain"


def test_a_redrawn_line_keeps_its_last_state():
    assert as_left_on_screen("1%\r50%\r100%\r\ndone\r\n") == "100%\ndone\n"
