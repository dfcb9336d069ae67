import pytest

from traceviz.capture.paths import encode_issue_id, resolve_trace_dir
from traceviz.errors import TracevizError


@pytest.mark.parametrize(
    ("issue_id", "folder"),
    [
        ("ENG/1", "ENG%2F1"),
        ("ENG_1", "ENG_1"),
        ("-_.!~*'()", "-_.!~*'()"),
        ("../a b%\\\0", "..%2Fa%20b%25%5C%00"),
        ("é😀", "%C3%A9%F0%9F%98%80"),
        ("a" * 255, "a" * 255),
    ],
)
def test_an_id_is_encoded_as_javascript_does_it(issue_id, folder):
    assert encode_issue_id(issue_id) == folder


@pytest.mark.parametrize("issue_id", ["", ".", "..", "a" * 256, "語" * 29, "\ud83d", 7, None])
def test_an_id_that_cannot_name_a_folder_is_refused(issue_id):
    with pytest.raises(TracevizError, match="issue id") as caught:
        encode_issue_id(issue_id)
    assert isinstance(caught.value, ValueError)


def test_the_default_folder_follows_the_environment(private_home, tmp_path, monkeypatch):
    assert resolve_trace_dir() == private_home / ".traceviz" / "issues"
    monkeypatch.setenv("TRACEVIZ_DIR", str(tmp_path))
    assert resolve_trace_dir() == tmp_path
