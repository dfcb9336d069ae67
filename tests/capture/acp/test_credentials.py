import json

from tests.capture.acp.scripts import answer, ask, error, opening, prompt, recorded, say, stop


def test_credentials_are_not_written_even_where_the_agent_repeats_them():
    key, variable, header, flag = (f"{word}-horse-staple" for word in ("a", "b", "c", "d"))
    unnamed = "q7Zp2" * 5
    environment = {"DB_PASSWORD": variable, "LICENCE": unnamed, "NODE_ENV": "production"}
    servers = [
        {"name": "db", "env": [{"name": k, "value": v} for k, v in environment.items()]},
        {"name": "web", "headers": [{"name": "Authorization", "value": f"Bearer {header}"}]},
        {"name": "cli", "command": "tool", "args": ["--api-key", flag, "/srv/app2/data/files"]},
    ]
    secrets = [key, variable, header, flag, unnamed]
    trace = recorded(
        ask("client", 1, "authenticate", None, methodId="api-key", _meta={"apiKey": key}),
        error(1, f"Not accepted: {key}"),
        ask("client", 2, "session/new", None, cwd="/w", mcpServers=servers),
        answer("agent", 2, sessionId="s1"),
        ("stderr", " ".join(secrets)),
        *(prompt(3), say("production is at /srv/app2/data/files"), stop(3)),
    )
    assert [secret for secret in secrets if secret.encode() in trace.data] == []
    assert trace.lines("stderr")[0]["message"] == " ".join(["[REDACTED:registered]"] * 5)
    assert trace.parsed.replies == ["production is at /srv/app2/data/files"]
    assert b"mcpServers" not in trace.data


def test_what_is_not_understood_is_not_written():
    unknown = ask("client", 1, "_vendor/sign_in", word="PRIVATE")
    trace = recorded(
        *(*opening(), unknown, answer("agent", 1, word="PRIVATE")),
        ("client", json.dumps(unknown[1])[:-1]),
    )
    assert b"PRIVATE" not in trace.data
