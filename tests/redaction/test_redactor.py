import json

import pytest

from tests.redaction.planted import GITHUB_TOKEN, PASSWORD, TOKENS, noise, pem
from traceviz.errors import TracevizError
from traceviz.redaction.redactor import Redactor

redact = Redactor().redact


@pytest.mark.parametrize(("kind", "secret"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_a_token_is_replaced_by_its_kind_wherever_it_stands(kind, secret):
    for place in ["§", "日本語§。", "one\\n§", "\x1b[1m§\x1b[0m", "q=a%3D§&b", "\ud83d '§', next"]:
        assert redact(place.replace("§", secret)) == place.replace("§", f"[REDACTED:{kind}]")


IN_CONTEXT = [
    ("authorization", "Authorization: Bearer §\r\nHost: example.org"),
    ("authorization", "curl -H 'authorization: basic §' localhost"),
    ("authorization", 'headers = {"Proxy-Authorization": "token §"}'),
    ("authorization", "Authorization: §"),
    ("authorization", "send Bearer § with it"),
    ("url-password", "postgres://app:§@db:5432/shop"),
    ("url-password", "redis://:§@cache"),
    ("url-token", "https://§@github.com/a/b.git"),
    ("slack-webhook", "https://hooks.slack.com/services/§"),
    ("password", "curl -s -u admin:§ localhost"),
    ("password", "HOME=/home/a\nDB_PASSWORD=§\nPWD=/home/a"),
    ("password", "PGPASSWORD=§ psql"),
    ("password", "export DB_PASS=§; make"),
    ("password", "db:\n  password: §\n"),
    ("password", "password\t= §"),
    ("password", "Server=db;Pwd=§;Timeout=5"),
    ("password", "connect(user=name, password='§')"),
    ("password", 'password: str = "§"'),
    ("password", "login --password § --verbose"),
    ("password", '["login", "--password", "§"]'),
    ("password", 'token = fetch(password="§")'),
    ("password", 'cut off at password = "§'),
    ("secret", '{"client_secret": "§", "scope": "all"}'),
    ("secret", '{\\"clientSecret\\":\\"§\\"}'),
    ("secret", "MAPS_KEY=§"),
    ("token", "GET /feed?access_token=§&page=2"),
    ("token", 'env["DEPLOY_TOKEN_2"] = "§"'),
    ("token", "//registry.example.org/:_authToken=§"),
    ("token", "deploy --auth-token=§"),
    ("key", "aws_secret_access_key = §"),
    ("key", "SECRET_KEY_BASE=§"),
    ("key", "X-Api-Key: §"),
    ("key", "'apiKey' => '§',"),
    ("key", "API Key: §"),
    ("key", "Secret Key: §"),
    ("password", "mysql -u root -p§ shop"),
    ("password", "mysqldump -h db \\\n  -p'§' shop"),
    ("password", "sshpass -p § ssh -p 2222 host"),
    ("password", '["sshpass", "-p", "§", "ssh"]'),
    ("password", "docker login -u bob -p § example.org"),
    ("password", "redis-cli -h cache -a § ping"),
    ("password", "mongosh -u bob -p §"),
    ("password", "machine h login bob password §"),
    ("password", "machine h\n  login bob\n  password §\n"),
    ("password", "CREATE USER a WITH PASSWORD '§';"),
    ("password", "CREATE USER a IDENTIFIED BY '§';"),
    ("password", "alter user a identified with caching_sha2_password by '§';"),
    ("url-signature", "https://a.example.org/b?sv=1&sig=§&se=2"),
    ("url-signature", "X-Amz-Signature=§"),
    ("discord-webhook", "https://discord.com/api/webhooks/1234567/§"),
]


@pytest.mark.parametrize(("kind", "place"), IN_CONTEXT)
def test_a_value_is_known_by_its_context(kind, place):
    assert redact(place.replace("§", noise(24))) == place.replace("§", f"[REDACTED:{kind}]")


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("DB_PASSWORD=§", "swordfish"),
        ("DB_PASSWORD=§ next", "p@ss(w;0)rd&!"),
        ("DB_PASSWORD=§", "пароль"),
        ("POSTGRES_PASSWORD: §", "swordfish"),
        ("password=§", "hunter2"),
        ("password: §", "12345678"),
        ("--password §", "swordfish"),
        ('passphrase = "§"', "correct horse battery"),
        ('"password": "§"', 'a\\"b'),
        ("mysql://root:§@db/x", "p@ss:word"),
        ("postgres://u:§@db/x", f"pa/{PASSWORD}"),
        ("https://api.telegram.org/bot§/getMe", f"123456789:{noise(35)}"),
        ("Cookie: §", f"theme=dark; sid={PASSWORD}"),
        ("Authorization: Digest §", f'username="a", response="{PASSWORD}"'),
    ],
)
def test_a_value_that_a_person_chose_is_removed_whole(place, value):
    text = place.replace("§", value)
    assert [text[hit.start : hit.end] for hit in Redactor().find(text)] == [value]


ORDINARY = [
    "Basic usage",
    "Bearer tokens expire; the bearer of bad news",
    "max_tokens=4096 token_count=12345678 TOKEN_URL=https://example.org/oauth2",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "task-management-service-layer and sk-learn-compatible-estimator-v2",
    '{"inputTokens": 5, "authMethods": ["oauth2-login"], "nextPageToken": "Cg8aDTIwMjYw"}',
    "Authorization: Bearer $TOKEN, Authorization: Bearer <token>, Authorization: Bearer token",
    "authorization = base64.decodebytes(header)",
    "API_KEY=${API_KEY} DB_PASSWORD=$(cat file) GITHUB_TOKEN=$GITHUB_TOKEN API_KEY=your-key-here",
    "GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    'API_KEY = os.environ["API_KEY"]',
    'API_KEY_ENV = "OPENAI_API_KEY"; API_KEY = "OPENAI_API_KEY"',
    "connect(password=password, token=self.token2, secret=load_secret())",
    "def login(password: str, token: OAuth2Token, secret: Uint8Array): ...",
    "if password == other and token === next: pass",
    'getpass("Password: ") or ask("again")',
    '{"password": "Enter your password", "token": "identifier", "key": "a1b2c3d4e5f6g7h8i9"}',
    "Use the --token flag, or --password PASSWORD, or the --secret option.",
    '["--password", password]',
    "PWD=/home/a OLDPWD=/tmp PASS: test_total1 USE_TOKEN=true PRIVATE_KEY=~/.ssh/id_ed25519",
    "The password: something that only you know.",
    "https://example.org:8080/a@b http://host:80?to=me@example.org ssh://git@example.org/a",
    "postgres://app:${DB_PASSWORD}@db arn:aws:secretsmanager:*:*:secret:rds-east-1",
    'if text.startswith("-----BEGIN PRIVATE KEY-----"): end = "-----END PRIVATE KEY-----"',
    "mysql -u root -p shop; mysql -P3306 -p$PASSWORD; mysql -e 'select 1' && mkdir -pv out",
    "find /var/lib/mysql -print0; docker run --name mysql -p3306:3306 mysql",
    "sshpass -e ssh -p 222222 host; docker login --password-stdin; the redis-cli -a option",
    "A row is identified by 'name'. CREATE USER a WITH PASSWORD '<password>'",
    "http://localhost:3000/v2/a@b.png http://host:${PORT}/v2/a@b file://C:/v2/@types/node",
    "Primary Key: customer_id2, Sort Key: created2",
    "?sig=short, the dapi stain, hvs.read_config_file_v2()",
    pem("CERTIFICATE"),
]


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_prose_and_code_are_untouched(text):
    assert redact(text) == text


def test_a_short_value_is_not_hunted_elsewhere():
    assert redact("PASSWORD=test then run the test").endswith(" then run the test")


def test_overlapping_hits_take_the_most_specific_kind():
    assert redact(f"GH_TOKEN=x-{GITHUB_TOKEN}") == "GH_TOKEN=[REDACTED:github-token]"


def test_secrets_that_are_glued_together_are_all_found():
    aws_key = dict(TOKENS)["aws-key"]
    text = f"é {aws_key}blue-moon, blue-moon{aws_key}."
    assert Redactor(["blue-moon"]).redact(text) == (
        "é [REDACTED:aws-key][REDACTED:registered], [REDACTED:registered][REDACTED:aws-key]."
    )


def test_text_that_will_not_settle_is_removed_as_one_secret(monkeypatch):
    monkeypatch.setattr("traceviz.redaction.redactor._MOST_SEARCHES", 2)
    assert Redactor(["blue-moon"]).redact(f"a blue-moon{GITHUB_TOKEN}") == "[REDACTED:secret]"


def test_hits_are_measured_in_characters():
    text = f"é😀\ud83d {GITHUB_TOKEN} 語 password='{PASSWORD}é'"
    found = [(hit.kind, text[hit.start : hit.end]) for hit in Redactor().find(text)]
    assert found == [("github-token", GITHUB_TOKEN), ("password", PASSWORD + "é")]


def test_a_keyword_across_two_slices_of_a_long_text_is_seen():
    for padding in range(2**16 - 5, 2**16 + 1):
        assert GITHUB_TOKEN not in redact("." * padding + GITHUB_TOKEN)


def test_a_registered_value_is_found_in_its_usual_spellings():
    secret = 'blue "moon"/é'
    text = f"{secret} blue%20%22moon%22%2F%C3%A9 {json.dumps(secret, ensure_ascii=False)}"
    assert Redactor([secret]).redact(text) == '§ § "§"'.replace("§", "[REDACTED:registered]")


def test_a_registered_value_never_matches_inside_a_placeholder():
    redactor = Redactor(["register"])
    assert redactor.redact(redactor.redact("register")) == "[REDACTED:registered]"


@pytest.mark.parametrize("value", ["", "abc", None])
def test_a_value_too_short_to_register_is_refused(value):
    with pytest.raises(TracevizError, match="4 characters"):
        Redactor([value])


@pytest.mark.parametrize(
    "unit",
    [
        "token=",
        'token="',
        "--token ",
        "://a:",
        "eyJ",
        "-----BEGIN PRIVATE KEY-----",
        "curl ",
        "mysql ",
        "grant a ",
        "://a:b/",
    ],
)
def test_a_secret_is_found_after_a_long_run_of_near_misses(unit):
    """Quadratic work on these would hold the suite up for minutes."""
    assert GITHUB_TOKEN not in redact(unit * (60_000 // len(unit)) + f"\n{GITHUB_TOKEN}")
