import sys

from traceviz.timeline.folding import fold, needs_folding


def test_no_character_that_folding_changes_is_passed_over():
    codes = (code for code in range(128, sys.maxunicode + 1) if not 0xD800 <= code < 0xE000)
    texts = (f"a{chr(code)}" for code in codes)
    assert [it for it in texts if fold(it) != it and not needs_folding(it.encode())] == []


def test_letters_that_join_need_folding_and_plain_ones_do_not():
    assert needs_folding("\u1112\u1161".encode())
    assert not needs_folding("Naïve 日本語 → ✗".encode())
