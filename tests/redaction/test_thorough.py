import json

import pytest

from tests.redaction.planted import GITHUB_TOKEN, noise
from tests.redaction.test_redactor import ORDINARY
from traceviz.redaction.redactor import Redactor

thorough = Redactor(thorough=True)

# The syntax gives the name its value, so a plain word goes too.
BOUND = [
    ("password", "env:\n  - name: DB_PASSWORD\n    value: §\n  - name: PORT"),
    ("password", '    11→  - name: DB_PASSWORD\n    12→    value: "§"'),
    ("password", "+- name: DB_PASSWORD\r\n+  value: §\r\n"),
    ("key", '{"name": "API_KEY", "value": "§"}'),
    ("key", '<add key="ApiKey" value="§"/>'),
    ("password", "POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-§}"),
    ("password", "db:\n  password: |\n    §\n  user: bob"),
    ("password", "<password>§</password>"),
    ("password", '<wsse:Password Type="text"><![CDATA[§]]></wsse:Password>'),
    ("token", "ENV API_TOKEN §"),
    ("token", "set -x API_TOKEN §"),
    ("key", "aws configure set aws_secret_access_key §"),
    ("token", "npm config set _authToken §"),
    ("token", "npm config set //registry.example.org/:_authToken §"),
    ("key", "os.getenv('API_KEY', '§')"),
    ("key", 'os.environ.get("API_KEY", default="§")'),
    ("key", 'os.getenv("API_KEY") or "§"'),
    ("secret", "process.env.JWT_SECRET || '§'"),
    ("password", "define('DB_PASSWORD', '§');"),
]
LOOSE = [
    ("password", "**Password:** `§`"),
    ("key", "- **API Key**: §"),
    ("token", "**Token:** §"),
    ("password", "| password | § |"),
    ("password", "Password:\n§"),
    ("key", "    client-key-data: §"),
    ("key", '["X-Api-Key","§"]'),
    ("password", "the password is §."),
    ("key", "My API key is: §, thanks"),
    ("token", "the token was `§`"),
    ("token", "我的token：§谢谢"),
    ("password", "set the password to §"),
    ("password", "  login bob\n  password §\n"),
    ("password", "await page.fill('#password', '§')"),
]


def check(kind, place, value):
    text, expected = place.replace("§", value), place.replace("§", f"[REDACTED:{kind}]")
    assert thorough.may_change(json.dumps(text, ensure_ascii=False).encode())
    assert thorough.redact(text) == expected
    assert thorough.redact(expected) == expected


@pytest.mark.parametrize(("kind", "place"), BOUND + LOOSE)
def test_a_random_value_near_a_name(kind, place):
    for seed in range(20):
        check(kind, place, noise(18, seed=seed))
    check(kind, place, noise(2000))


@pytest.mark.parametrize(("kind", "place"), BOUND)
def test_a_word_that_syntax_gives_to_a_name(kind, place):
    check(kind, place, "swordfish")


@pytest.mark.parametrize(("kind", "place"), BOUND + LOOSE)
def test_the_same_in_json_inside_a_string(kind, place):
    assert noise(18) not in thorough.redact(
        json.dumps(place.replace("§", noise(18)), ensure_ascii=False)
    )


def test_every_line_of_a_block_and_a_chosen_password():
    check("key", "api_key: >-\n  §\nport: 80", f"{noise(30)}\n  {noise(31)}")
    check("password", "The password is §.", "Summer2031")


@pytest.mark.parametrize(
    "text",
    [
        *ORDINARY,
        "The password is required. The password is base64-encoded; the secret is sha256-hashed.",
        "the token is OAuth2Token, the password is argon2id, the secret was v2.10.3",
        "kubectl get secret my-app-secret-v2 && cat secret config2.yaml",
        "password 2031-01-02T03:04:05Z, password tests/test_a1.py:12",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db",
        "- name: DB_PASSWORD\n  value: {{ .Values.password }}",
        "${DB_PASSWORD:-} ${DB_PASSWORD:-$OTHER} ${DB_PASSWORD:?missing}",
        "login <user> <password> then </done>, <password>${env.PASSWORD}</password>",
        "Field(name='password', value=password)",
        "os.getenv('API_KEY', ''), require_env('API_KEY', 'API_URL')",
        "form.get('password', 'anything'), ['password', 'username']",
        "**Password:** `string`, | password | The user's password |",
        "password: |\n  Enter the password that you chose.",
        f"[REDACTED:password] {noise(18)}",
    ],
)
def test_ordinary_prose_and_code_are_untouched(text):
    assert thorough.redact(text) == text


@pytest.mark.parametrize(
    "unit", ["password ", "<secret>", " secret: |\n", "${A_TOKEN:-", "ENV A_KEY ", "secret,"]
)
def test_a_secret_is_found_after_a_long_run_of_near_misses(unit):
    """Quadratic work on these would hold the suite up for minutes."""
    assert GITHUB_TOKEN not in thorough.redact(unit * (60_000 // len(unit)) + f"\n{GITHUB_TOKEN}")
