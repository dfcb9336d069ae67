import json

import pytest

from tests.redaction.planted import HEX, noise
from tests.redaction.shapes import SHAPES
from traceviz.export.text_scrubber import TextScrubber
from traceviz.redaction.redactor import Redactor

thorough = Redactor(thorough=True)


def prefixed(prefix):
    return lambda text: "\n".join(
        prefix.format(number) + line for number, line in enumerate(text.split("\n"), 9)
    )


WRITINGS = {
    "plain": str,
    "escaped": json.dumps,
    "twice escaped": lambda text: json.dumps(json.dumps(text).replace("/", "\\/")),
    "cat -n": prefixed("{:6}\t"),
    "grep -rn": prefixed("deploy/app.conf-{}-"),
    "diff": prefixed("+"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_random_value_goes_however_the_text_is_written(shape):
    for seed, (writing, write) in enumerate(WRITINGS.items()):
        secret = noise(32, seed=seed)
        text = write(shape.replace("§", secret))
        cleaned = thorough.redact(text)
        assert secret[:8] not in cleaned, writing
        assert secret[-8:] not in cleaned, writing
        assert thorough.may_change(json.dumps(text).encode()), writing
        assert thorough.redact(cleaned) == cleaned, writing


@pytest.mark.parametrize(
    "shape",
    [
        "DB_PW=§",
        'source.setPassword("§");',
        'req.SetBasicAuth("svc", "§")',
        'const DB_PASSWORD: &str = "§";',
        'const clientSecret =\n  "§";',
        "app:§@tcp(db:3306)/shop",
        "user,password\nann,§\nbob,§",
        "data:\n  anything: §\nkind: Secret",
        r'{"url": "postgres:\/\/app:§@db\/shop"}',
    ],
)
def test_a_chosen_word_goes_where_syntax_makes_it_the_secret(shape):
    before, *_, after = shape.split("§")
    cleaned = thorough.redact(shape.replace("§", "swordfish"))
    assert "swordfish" not in cleaned
    assert cleaned.startswith(before + "[REDACTED:")
    assert cleaned.endswith("]" + after)


@pytest.mark.parametrize(
    "shape",
    [
        "token refreshed, request_id=§",
        'cache_key = "§"; public_key = "§"',
        "SECRET_KEY_ID=§ PATH=§ PATTERN=§",
        "The token expired. See §",
        "id,password_set\n§,yes",
        "kind: ConfigMap\ndata:\n  build: §\n---\nkind: Secret",
        "Fix the password form in commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "Cache restored from key: lint-Linux-29-3f786850e387550fdab836ed7e6dc881de23001b",
        "private_key: PKCS7PrivateKeyTypes, License: BSD-3-Clause",
        "NAMES = [\n    'key',\n    '§',\n]",
        "auth/token.py,sha256=-§,377",
        'field_from_www_auth(response, "scope")',
        'password = config.get("database")',
        'db.collection("orders").doc("§")',
        'findById("§"); base64.b64decode("§"); assertEqual(name, "§")',
        'Checkout("price_§"); Decimal("-3.217160342717258261933904529E-7")',
        'names = sorted(["§", "other"])',
        "https://docs.example/d/§/edit?state=§&cursor=§",
        "BUILD_ID=§\nX-Request-Id: §",
        "Enter the password:\nbuild: §",
        '"SID": "S-1-5-21-5678901234-7891012345-6789123486-796"',
    ],
)
def test_a_value_that_is_named_as_something_else_stays(shape):
    text = shape.replace("§", noise(32))
    assert thorough.redact(text) == text


@pytest.mark.parametrize("shape", ['Search("§")', "MAPS=§", "API key\n\n§", "sqlcmd -P § -Q q"])
def test_a_key_in_one_case_goes_and_a_commit_stays(shape):
    for key in (noise(32, HEX), noise(32).lower()):
        assert key not in thorough.redact(shape.replace("§", key))
    commit = shape.replace("§", noise(40, HEX))
    assert thorough.redact(commit) == commit


def test_a_secret_keeps_its_place_far_into_a_text():
    lead = "    12\tnothing of note é\n" * 500
    cleaned = thorough.redact(f"{lead}    13\tDB_PW={noise(32)}\n")
    assert cleaned == f"{lead}    13\tDB_PW=[REDACTED:password]\n"


def test_a_passphrase_among_variables_but_not_a_command():
    cleaned = thorough.redact("PORT=80\nDB_PASSWORD=blue horse staple")
    assert cleaned == "PORT=80\nDB_PASSWORD=[REDACTED:password]"
    assert thorough.redact("DB_PASSWORD=swordfish make test").endswith("] make test")


@pytest.mark.parametrize(("key", "goes"), [("DB_PW", True), ("keyForMaps", True), ("keyId", False)])
def test_any_word_of_a_json_key(key, goes):
    [cleaned], _ = TextScrubber((), (), keep_images=False).clean([noise(32)], key)
    assert (cleaned != noise(32)) == goes


@pytest.mark.parametrize(
    ("value", "is_learned"),
    [
        *((word, False) for word in ("postgres", "Development", "read_only", "not configured")),
        *((word, True) for word in ("Summer2031", "correct-horse-battery", "xkqjzvbnwt")),
    ],
)
def test_an_ordinary_word_is_not_erased_elsewhere(value, is_learned):
    scrubber = TextScrubber((), (), keep_images=False)
    scrubber.learn(f'{{"password": "{value}"}}', "")
    [cleaned], _ = scrubber.clean([f"It says {value} here"], "")
    assert (value not in cleaned) == is_learned
