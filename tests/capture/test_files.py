import os
import stat

import pytest

from traceviz.capture import files, locking
from traceviz.capture.files import WriteFailed, append_lines, remove_trace, trace_path


@pytest.fixture(params=[True, False], ids=["dir_fd", "no dir_fd"])
def path(request, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_CAN_HOLD_FOLDERS", request.param)
    return trace_path(tmp_path / "new" / "traces", "ENG/1")


def test_what_is_created_is_private(path):
    append_lines(path, [b"1", b"2"])
    assert path.read_bytes() == b"1\n2\n"
    modes = [stat.S_IMODE(place.stat().st_mode) for place in [path, *path.parents[:3]]]
    assert modes == [0o600, 0o700, 0o700, 0o700]


def test_a_record_after_a_torn_line_starts_its_own(path):
    append_lines(path, [b"1"])
    with path.open("ab") as trace:
        trace.write(b'{"text":"\xe8\xaa')
    append_lines(path, [b"2"])
    assert path.read_bytes() == b'1\n{"text":"\xe8\xaa\n2\n'


@pytest.mark.parametrize("change", [lambda path: append_lines(path, [b"1"]), remove_trace])
@pytest.mark.parametrize("link", ["folder", "file", "dangling folder", "dangling file"])
def test_a_symbolic_link_is_never_followed(path, tmp_path, link, change):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / path.name).write_text("mine")
    place = path.parent if "folder" in link else path
    place.parent.mkdir(parents=True)
    place.symlink_to({"folder": outside, "file": outside / path.name}.get(link, outside / "new"))
    with pytest.raises(WriteFailed, match="is a symbolic link"):
        change(path)
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [(path.name, "mine")]


def test_the_trace_folder_itself_may_be_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    append_lines(trace_path(tmp_path / "link", "A"), [b"1"])
    assert (tmp_path / "real" / "A" / "trace.jsonl").read_bytes() == b"1\n"


def test_a_pipe_in_place_of_the_trace_is_refused(path):
    path.parent.mkdir(parents=True)
    os.mkfifo(path)
    with pytest.raises(WriteFailed, match="not a regular file"):
        append_lines(path, [b"1"])


def test_a_writer_that_never_lets_go_does_not_stop_the_others(path, monkeypatch):
    monkeypatch.setattr(locking, "PATIENCE_SECONDS", 0.01)
    append_lines(path, [b"1"])
    with path.open("ab") as other, locking.locked(other.fileno(), path):
        append_lines(path, [b"2"])
    assert path.read_bytes() == b"1\n2\n"


def test_removing_spares_other_files_and_can_be_repeated(path):
    append_lines(path, [b"1"])
    (path.parent / "notes").touch()
    remove_trace(path)
    remove_trace(path)
    assert [file.name for file in path.parent.iterdir()] == ["notes"]


def test_a_trace_that_is_deleted_while_its_lock_is_awaited_is_made_anew(path, monkeypatch):
    append_lines(path, [b"old"])
    deletions = [lambda: None, lambda: remove_trace(path)]
    monkeypatch.setattr(files, "locked", lambda *it: deletions.pop()() or locking.locked(*it))
    append_lines(path, [b"new"])
    assert path.read_bytes() == b"new\n"
