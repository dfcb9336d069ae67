import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.redaction.planted import GITHUB_TOKEN, PASSWORD, TOKENS, noise
from tests.support.corpus import in_corpus, in_fixtures
from traceviz.capture.codec import encode_json
from traceviz.redaction.json_values import redact_value
from traceviz.redaction.redactor import Redactor

REDACTOR = Redactor(['blue "moon"'])


def redacted(value):
    return redact_value(value, REDACTOR)


@pytest.mark.parametrize(
    ("shape", "kind"),
    [
        ('{"password": "§"}', "password"),
        ('{"env": {"MY_API_KEY": "§"}}', "key"),
        ('{"refreshToken": ["§"]}', "token"),
        ('{"headers": {"Authorization": "Basic §"}}', "authorization"),
        ('[{"value": "§", "name": "DB_PASSWORD"}]', "password"),
        ('[{"name": "Authorization", "value": "Bearer §"}]', "authorization"),
        ('["login", "--token", "§", "now"]', "token"),
    ],
)
def test_a_value_is_known_by_its_key(shape, kind):
    value = json.loads(shape.replace("§", PASSWORD))
    assert REDACTOR.may_change(encode_json(value))
    assert redacted(value) == json.loads(shape.replace("§", f"[REDACTED:{kind}]"))


def test_only_strings_change():
    value = {"password": 123456, "token": None, "secret": {"type": "string"}, GITHUB_TOKEN: True}
    assert redacted(value) == value


def test_types_and_pairing_ids_are_kept_but_not_inside_a_tools_data():
    ids = {"type": GITHUB_TOKEN, "sessionId": GITHUB_TOKEN, "toolCallId": GITHUB_TOKEN}
    assert redacted({**ids, "rawInput": ids}) == {
        **ids,
        "rawInput": dict.fromkeys(ids, "[REDACTED:github-token]"),
    }


def test_a_picture_that_spells_a_token_is_kept():
    picture = {"type": "image", "mimeType": "image/png", "data": f"iVBOR/AIza{noise(60)}"}
    assert redacted(picture) == picture
    assert redacted({"data": picture["data"]}) == {"data": "iVBOR/[REDACTED:google-key]"}


@pytest.mark.parametrize(
    "folder",
    [in_corpus("."), *map(in_fixtures, ("claude-code", "codex", "trace", "acp", "hooks"))],
)
def test_runs_with_no_secret_are_untouched(folder):
    lines = [line for path in folder.rglob("*.jsonl") for line in path.read_bytes().splitlines()]
    assert lines
    for value in map(json.loads, filter(None, lines)):
        assert redacted(value) == value


NAMES = ["password", "API_KEY", "token", "Authorization", "cookie", "name", "value", "--secret"]
PIECES = [
    *NAMES,
    *(secret for _, secret in TOKENS[::3]),
    *[
        PASSWORD,
        noise(24),
        'blue "moon"',
        "Bearer ",
        "https://",
        "[REDACTED:key]",
        "word",
        "\ud83d",
    ],
    *'==::  \t\n""\'\\@&;(,-_2é' * 2,
]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
values = st.recursive(
    texts | st.sampled_from(NAMES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(values)
def test_redacting_twice_changes_nothing_more_and_the_quick_check_misses_nothing(value):
    once = redacted(value)
    assert redacted(once) == once
    assert once == value or REDACTOR.may_change(encode_json(value))
