"""Outputs that are secrets by their command, and the random-looking strings left to review."""

import base64
import subprocess

import pytest

from tests.support import claude, codex
from tests.support.claude import assistant, outcome, use, user
from tests.support.exports import export, readable, trace_of
from tests.support.lines import call, notify, prompt, result, say
from tests.support.places import TRACEVIZ
from tests.support.processes import eventually, run, run_json
from traceviz.redaction.outputs import secrets_in
from traceviz.redaction.review import is_unexplained
from traceviz.shell.secret_commands import what_command_reveals

SECRET = "q7Zk2" + "Vw9XbT4mRc8LpY3nHd6JfG5sAe1"
HEX = "9fceb02d0ae598e95dc970b74767f19372d61af8"


def found(command, output):
    reveals = what_command_reveals(command)
    return secrets_in(output, reveals) if reveals else set()


@pytest.mark.parametrize("secret", [SECRET, HEX, "hunter22", "correct-horse-battery", "p@ss=w0rd!"])
@pytest.mark.parametrize(
    "command",
    [
        "printenv PAYMENTS_API_KEY",
        'cd app && echo "${DEPLOY_TOKEN}" 2>&1',
        "printf '%s\\n' $DB_PASSWORD",
        "$env:API_KEY",
        'pwsh -Command "Write-Output $env:API_KEY"',
        "[Environment]::GetEnvironmentVariable('API_KEY', 'User')",
        "python3 -c \"import os; print(os.environ['API_KEY'])\"",
        "node -p process.env.API_KEY",
        "node -e 'console.log(process.env.API_KEY)'",
        "docker compose exec -T web printenv DB_PASSWORD",
        "ssh prod 'sudo cat /run/secrets/db'",
        "kubectl exec web -- sh -c 'echo $API_KEY'",
        "aws --profile p secretsmanager get-secret-value --secret-id db | jq -r .SecretString",
        "gcloud secrets versions access latest --secret=db",
        "az keyvault secret show --name db --query value -o tsv",
        "vault kv get -field=x kv/db",
        "op read op://shop/db/x",
        "pass shop/db",
        "T=$(gh auth token); echo $T",
        "kubectl -n a get secret db -o jsonpath='{.data.x}' | base64 -d",
        "security find-generic-password -s shop -w",
        "doppler secrets get DB --plain",
        "heroku config:get API_KEY -a shop",
        "openssl rand -hex 20",
        "head -n 1 deploy.token",
        "cat config/master.key; echo",
    ],
)
def test_what_a_command_prints_is_the_secret(command, secret):
    assert found(command, f"{secret}\n") == {secret}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat ~/.pgpass", "db.internal:5432:shop:app:{}"),
        ("cat ~/.netrc", "machine a.example\n  login deploy\n  password {}"),
        ("cat .npmrc", "registry=https://r.example/\n//r.example/:_authToken={}"),
        ('echo "it is: $API_KEY"', "it is: {}"),
        ('echo "The key is $API_KEY"', "The key is {}"),
        ("ls; echo $API_KEY", "README.md\nbuild_2024\n{}"),
        ("env | grep API_KEY | cut -d= -f2", "{}"),
        ("vault kv get kv/db", "Key     Value\n---     -----\nversion    3\nstripe     {}"),
        ("vault read -format=json kv/db", f'{{"request_id": "{HEX}", "data": {{"x": "{{}}"}}}}'),
        ("aws secretsmanager get-secret-value", '{"Name": "a/db1", "SecretString": "{}"}'),
        ("vault read kv/db", 'Output:\n{"lease_id": "a/1b2c3d", "data": {"x": "{}"}}'),
        ("aws secretsmanager get-secret-value --output text", "arn:aws:a\t17.5\tdb\t{}"),
        ("sqlite3 shop.db 'select id, token from hooks'", "1|{}"),
        ("redis-cli get app:api_key", '"{}"'),
        ("php artisan key:generate --show", "base64:{}"),
        ("./bin/create-api-key --user ann", f"id: {SECRET[::-1]}\n{{}}"),
        ("curl -s localhost:8000/api/token -d user=ann", '{"access":"{}"}'),
        ("gh auth token", "Warning: a new release of gh is out\n{}"),
    ],
)
def test_only_the_secret_is_picked_from_a_longer_output(command, output):
    assert found(command, output.replace("{}", SECRET)) == {SECRET}


def test_a_kubernetes_secret_is_known_decoded_too():
    encoded = base64.b64encode(b"hunter22").decode()
    output = f"data:\n  db: {encoded}\nkind: Secret\nmetadata:\n  name: web-7d9f8b6c5d-x2k4p"
    assert found("kubectl get secret web -o yaml", output) == {encoded, "hunter22"}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        *(
            ("echo $API_KEY", it)
            for it in ("undefined", "production", "$API_KEY", "(no content)", "not set", "/etc/a/b")
        ),
        ("cat a.token", "cat: a.token: No such file or directory"),
        ("gh auth token", "no oauth token found for github.com"),
        ("vault read kv/db", "permission denied"),
        ("vault read kv/db", "AccessDeniedException"),
        ("cat scripts/get-token", "#!/bin/sh\nload_settings_first"),
        ("echo $HOSTNAME", SECRET),
        ("echo $API_KEY | sha1sum", HEX),
        ("echo $API_KEY > a; git rev-parse HEAD", HEX),
        ('curl -H "X: $(gh auth token)" a.example', HEX),
        ("kubectl get secrets", "default-x7k2p9"),
        ("cat src/token.py", SECRET),
        ("API_TOKEN=$T ./deploy --password-file p", SECRET),
        ("git log --grep password --format=%H", HEX),
        ("git commit -m 'use gh auth token'", HEX),
    ],
)
def test_errors_words_and_other_outputs_are_not(command, output):
    assert found(command, output) == set()


def session(folder):
    records = [user(f"Try {HEX}"), assistant(use("a", "Read", file_path="/run/secrets/db"))]
    records += [outcome("a", f"     1\t{HEX}\n"), assistant("Saved in /home/zelda/shop")]
    return claude.write(folder / f"{claude.SESSION}.jsonl", records)


def test_the_secret_goes_wherever_it_occurs_for_any_source(tmp_path):
    pieces = [{"terminal_output": {"data": it}} for it in (HEX[:9], HEX[9:])]
    streamed = [notify("tool_call_update", toolCallId="a", _meta=it) for it in pieces]
    trace = trace_of(tmp_path, [prompt(HEX), call("a", "gh auth token"), *streamed])
    header = "Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n"
    records = codex.turn(codex.function("a", cmd="echo $API_KEY"), codex.output("a", header + HEX))
    rollout = codex.write(tmp_path / "rollout.jsonl", [codex.meta(), *records])
    for path in (session(tmp_path), trace, rollout):
        assert HEX in readable(export(path, redact=False)[0])
        assert HEX[9:] not in readable(export(path)[0])


def test_an_import_learns_from_the_whole_run_and_keeps_paths(tmp_path):
    path = session(tmp_path)
    run("import", path, "--dir", tmp_path / "out")
    claude.write(path, [user(f"Again {HEX}")])
    run("import", path, "--dir", tmp_path / "out")
    [stored] = (it.read_text() for it in tmp_path.glob("out/**/trace.jsonl"))
    assert HEX not in stored
    assert all(it in stored for it in ("Try [REDACTED", "Again [REDACTED", "/home/zelda/shop"))


def test_a_watching_import_goes_on_learning(tmp_path):
    path = session(tmp_path)
    command = [*TRACEVIZ, "import", path, "--watch", "--dir", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watching:
        try:
            trace = tmp_path / watching.stdout.readline().decode().strip()
            asked = assistant(use("b", command="printenv API_KEY"))
            claude.write(path, [asked, outcome("b", SECRET), user(f"{SECRET} {HEX} at last")])
            eventually(lambda: "at last" in trace.read_text())
        finally:
            watching.terminate()
    assert [it for it in (SECRET, HEX) if it in trace.read_text()] == []


@pytest.mark.parametrize(
    "word",
    [
        *("0xa3024fdc1a84813c", "/var/folders/jk/4rycn96j1rdbj2mz275yv11m0000gn/T"),
        *(HEX, f"build/{HEX}/out", "0a1b2c3d-9e4f-4a5b-8c6d-7e8f9a0b1c2d", f"sha512-{SECRET}"),
        *(
            f"toolu_{SECRET}",
            f"req_{SECRET}",
            "getOAuth2TokenForHTTPClient",
            "x86_64-linux-gnu-gcc",
        ),
    ],
)
def test_known_forms_need_no_review(word):
    assert not is_unexplained(word.encode())


def test_what_is_left_is_counted_listed_and_removed_by_one_flag(tmp_path):
    other = SECRET[::-1]
    updates = [
        prompt(),
        call("a"),
        result("a", f"{HEX}\n{SECRET}"),
        say(other[:20]),
        say(other[20:]),
    ]
    path, out = trace_of(tmp_path, updates), tmp_path / "out.jsonl"
    assert b"2 random-looking strings stay" in run("export", path, "-o", out).stdout
    [listing] = run_json("export", path, "--dry-run")
    assert [it["text"] for it in listing["review"]] == [SECRET, other]
    assert f"(Bash): {SECRET}" in run("export", path, "--dry-run").stdout.decode()
    assert run_json("export", path, "-o", out, "--redact-random")[0]["toReview"] == 0
    assert [it for it in (SECRET, other, HEX) if it in readable(out.read_bytes())] == [HEX]


def test_a_range_with_two_dots_is_read_rightly_and_others_are_refused(tmp_path):
    path = trace_of(tmp_path, [prompt(), *(call(str(number)) for number in range(5))])
    assert export(path, events="2..3")[1].slice == export(path, events="2:3")[1].slice
    for option, text in (("--events", "2...3"), ("--events", "2."), ("--turns", "1.2")):
        assert b"is no range" in run("export", path, "--dry-run", option, text).stderr
