"""Every command, flag, route, JSON key and Python name that was released is still there."""

import sys

import pytest

from tests.release.kept import RELEASES
from tests.release.surface import PARTS


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_nothing_released_is_missing(release, part, tmp_path):
    listed = [line.split(": ", 1) for line in (release / "surface.txt").read_text().splitlines()]
    released = {name for of_part, name in listed if of_part == part}
    assert released
    assert sorted(released - PARTS[part](sys.executable, release, tmp_path)) == []
