from hypothesis import given
from hypothesis import strategies as st

from traceviz.render.excerpts import Budget, Gap, excerpt

SMALL = Budget(lines=8, chars=80)


def test_a_short_text_is_whole():
    assert excerpt("a\nb", SMALL) == ["a\nb"]


def test_a_long_text_keeps_its_ends():
    assert excerpt("\n".join("abcdefghijkl"), SMALL) == ["a\nb\nc\n", Gap(6, 12), "j\nk\nl"]


def test_one_long_line_is_cut_by_characters():
    assert excerpt("x" * 1000, SMALL) == ["x" * 30, Gap(0, 940), "x" * 30]


def test_a_hit_in_the_middle_is_kept_in_any_case_and_colour():
    filler = "filler\n" * 100
    _, _, middle, _, _ = excerpt(f"{filler}\x1b[1mA.\x1b[0mb\n{filler}", SMALL, find="a.B")
    assert "A.\x1b[0mb" in middle


@given(st.text("ab\n", max_size=300), st.text("ab", max_size=5))
def test_pieces_and_gaps_account_for_every_character(text, find):
    position = 0
    for piece in excerpt(text, SMALL, find):
        assert isinstance(piece, Gap) or text.startswith(piece, position)
        position += piece.chars if isinstance(piece, Gap) else len(piece)
    assert position == len(text)
