"""Planted secrets are in no format's output, wherever they were planted."""

import base64
import json
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.redaction.planted import GITHUB_TOKEN, PASSWORD, TOKENS, noise, pem
from tests.support import claude, codex
from tests.support.exports import export, exported_trace, readable, trace_of
from tests.support.lines import call, done, edit, line, notify, prompt, result, say, think, under
from tests.support.runs import sh, steps
from traceviz.agents.trace.provenance import export_notes
from traceviz.export.scrubber import Scrubber

FORMATS = [
    *({"format": name} for name in ("html", "jsonl", "jsonl.gz", "md")),
    {"format": "otlp", "content": True},
    {"format": "html", "zip": True},
    {"events": "1:"},
    {"shape_only": True},
]
every_format = pytest.mark.parametrize("options", FORMATS, ids=json.dumps)
PICTURE = base64.b64encode(noise(300).encode()).decode()


def pieces(text, size=5):
    return [text[start : start + size] for start in range(0, len(text), size)]


def output(call_id, data):
    return notify("tool_call_update", toolCallId=call_id, _meta={"terminal_output": {"data": data}})


def in_every_field(secret):
    text, key = f"see {secret}\n", f"c-{noise(6, seed=len(secret))}{hash(secret)}"
    about = {"version": 1, "title": text, "url": text, "agent": text, "model": text}
    return [
        prompt(text, traceviz=about, workspacePath=f"/srv/{secret}"),
        *map(think, pieces(text)),
        *(say(piece, messageId=key) for piece in pieces(text)),
        call(key, text, title=text, locations=[{"path": text}], name=secret),
        *(output(key, piece) for piece in pieces(text)),
        *(under(key, say(piece)) for piece in pieces(text)),
        result(key, {"stdout": text, secret: [text]}, "failed"),
        call(secret, "make", session=secret, status="completed"),
        edit(f"{key}e", f"/srv/{secret}", text, f"+{text}"),
        *steps(sh(f"deploy {secret}", f"error: refused {secret}", 1) for _ in range(4)),
        notify("plan", entries=[{"content": text, "status": "pending"}]),
        notify("session_info_update", title=text),
        *(
            notify("compaction_summary_chunk", compactionId=key, content={"text": piece})
            for piece in pieces(text)
        ),
        *(line("stderr", part, None) for part in text.split("\n")),
        line("hook_execution", {"status": "failed", "command": text, "output": text}),
        line("checkpoint", {"label": text}),
        line("some_new_type", {"deep": [{"er": text}]}, extra=text),
        line("turn_failed", text),
    ]


def leaks(data, secrets):
    """The secrets of which a telling stretch is left."""
    text = readable(data)
    cores = {secret: max(re.findall(r"[A-Za-z0-9]+", secret), key=len) for secret in secrets}
    return [
        secret for secret, core in cores.items() if core[-10:] in text or core[-20:][:10] in text
    ]


@every_format
def test_every_kind_of_secret_in_every_field(tmp_path, options):
    secrets = [secret for _, secret in TOKENS]
    source = trace_of(tmp_path, steps(map(in_every_field, secrets)), issue=f"id {GITHUB_TOKEN}")
    assert leaks(export(source, **options)[0], secrets) == []
    source = trace_of(tmp_path, in_every_field(GITHUB_TOKEN), issue=f"id {GITHUB_TOKEN}")
    assert GITHUB_TOKEN in leaks(export(source, **options, redact=False)[0], secrets)


@every_format
def test_a_password_told_once_goes_everywhere_even_before_and_outside_a_slice(tmp_path, options):
    telling = line("stderr", f"DB_PASSWORD={PASSWORD}", None)
    source = trace_of(tmp_path, [telling, *in_every_field(PASSWORD)])
    assert leaks(export(source, **options)[0], [PASSWORD]) == []
    source = trace_of(tmp_path, [*in_every_field(PASSWORD), telling])
    assert leaks(export(source, **options)[0], [PASSWORD]) == []


@every_format
def test_transcripts_and_their_subagents_files(tmp_path, options):
    thinking = {"type": "thinking", "thinking": "Hm", "signature": PICTURE}
    attached = {"type": "file", "content": f"DB_PASSWORD={PASSWORD}"}
    path = claude.write(
        tmp_path / f"{claude.SESSION}.jsonl",
        [
            claude.user("Deploy"),
            {"type": "attachment", "attachment": attached},
            claude.assistant(thinking, claude.use("t", "Agent", prompt=f"Log in with {PASSWORD}")),
            claude.outcome("t", toolUseResult={"agentId": "a"}),
        ],
    )
    work = [claude.assistant(claude.use("c", command="env")), claude.outcome("c", GITHUB_TOKEN)]
    claude.write(path.with_suffix("") / "subagents/agent-a.jsonl", claude.of_agent("a", *work))
    assert leaks(export(path, **options)[0], [PASSWORD, GITHUB_TOKEN, PICTURE]) == []

    reasoning = {"type": "reasoning", "summary": [], "encrypted_content": PICTURE}
    records = [codex.meta(), codex.message("user", GITHUB_TOKEN)]
    records.append({"type": "response_item", "payload": reasoning})
    data, _ = export(codex.write(tmp_path / "rollout.jsonl", records), **options)
    assert leaks(data, [GITHUB_TOKEN, PICTURE]) == []


@given(cuts=st.lists(st.integers(0, 120), max_size=12))
def test_however_a_message_is_cut_it_reads_the_same(tmp_path, cuts):
    text = f"😀 task-management-service-layer, {GITHUB_TOKEN} at /home/zelda/x: zelda@example.org"
    edges = [0, *sorted(cuts), None]
    chunks = [say(text[start:stop]) for start, stop in pairwise(edges)]
    others = [say("Meanwhile", "s2")] * len(chunks)
    updates = [prompt(), prompt(session="s2"), *steps(zip(chunks, others, strict=True))]
    trace = exported_trace(trace_of(tmp_path, updates), tmp_path)
    assert trace.events[4].text == (
        "😀 task-management-service-layer, [REDACTED:github-token] at ~/x: [REDACTED:email-1]"
    )


@pytest.mark.parametrize(
    "updates",
    [
        [say(GITHUB_TOKEN[:9], messageId="m"), call("c"), say(GITHUB_TOKEN[9:], messageId="m")],
        # As the emitter leaves it, which sees each chunk alone.
        [say("DB_PASSWORD=[REDACTED:password]"), say(f"{GITHUB_TOKEN[12:]} is set")],
        [result("c", f"\x1b[01;31m\x1b[Kgith\x1b[m\x1b[K{GITHUB_TOKEN[4:]}")],
        [result("c", f"\x1b[31mDB_PASSWORD\x1b[0m={GITHUB_TOKEN[4:]}"), say(GITHUB_TOKEN[4:])],
        [say(f"It is API_KEY={GITHUB_TOKEN[4:]}."), result("c", GITHUB_TOKEN[4:])],
        [result("c", {"password": GITHUB_TOKEN[4:]}), say(f"a{GITHUB_TOKEN[4:]}b")],
    ],
    ids=["around a call", "half redacted", "coloured", "coloured name", "full stop", "glued"],
)
def test_a_secret_in_disguise(tmp_path, updates):
    assert leaks(export(trace_of(tmp_path, [prompt(), *updates]))[0], [GITHUB_TOKEN]) == []


def test_a_secret_in_escapes_a_torn_line_or_a_number(tmp_path):
    source = trace_of(tmp_path, [prompt(GITHUB_TOKEN), call("c", rawInput={"password": 48151623})])
    data = source.read_bytes()
    source.write_bytes(data[: data.index(b"}]") - 2] + b"\n" + data.replace(b"ghp", b"\\u0067hp"))
    data, provenance = export(source)
    assert leaks(data, [GITHUB_TOKEN, "48151623"]) == []
    assert export_notes(provenance) == [
        "The source had 1 unreadable line.",
        "Redacted: github-token (1), password (1).",
    ]


def test_one_line_of_a_private_key_is_known_from_the_whole(tmp_path):
    one_line = pem().split("\n")[2]
    source = trace_of(tmp_path, [prompt(), result("a", pem()), result("b", f"2:{one_line}")])
    assert leaks(export(source)[0], [one_line]) == []


@pytest.mark.parametrize(
    "value",
    [
        f"The password is {PASSWORD}",
        {"headers": [["X-Api-Key", PASSWORD]]},
        {"headers": [["Authorization", f"Basic {PASSWORD}"]]},
        {"command": ["mysql", "-u", "root", f"-p{PASSWORD}"]},
        {"command": ["docker", "login", "-u", "bob", "-p", PASSWORD]},
    ],
    ids=["prose", "pair", "header", "joined flag", "flag"],
)
def test_a_secret_that_only_its_neighbour_names(tmp_path, value):
    source = trace_of(tmp_path, [prompt(), result("c", value), say(f"Use {PASSWORD}")])
    assert leaks(export(source)[0], [PASSWORD]) == []


@pytest.mark.parametrize(
    ("place", "length", "goes"),
    [
        ("login §", 12, True),
        ("login é §…", 20, True),
        ("login §... (cut)", 29, True),
        ("login § [...]\n", 15, True),
        ("login §…", 11, False),
        ("run §-and-more…", 12, False),
    ],
)
def test_a_known_secret_that_was_cut_short(tmp_path, place, length, goes):
    start = noise(30)[:length]
    updates = [prompt(place.replace("§", start)), result("c", f"DB_PASSWORD={noise(30)}")]
    trace = exported_trace(trace_of(tmp_path, updates), tmp_path)
    expected = place.replace("§", "[REDACTED:password]" if goes else start)
    assert trace.events[1].text.strip() == expected.strip()


def test_images_and_opaque_blobs(tmp_path):
    image = {"type": "image", "mimeType": "image/png", "data": PICTURE}
    blob = base64.b64encode(noise(200).encode()).decode()
    source = trace_of(
        tmp_path,
        [
            line("turn_started", {"prompt": [{"type": "text", "text": "Look"}, image]}),
            result("a", [{"type": "image", "source": {"type": "base64", "data": PICTURE}}]),
            result("b", f"<img src='data:image/png;base64,{PICTURE}'>"),
            result("c", {"signature": blob, "encrypted_content": blob, "blob": blob}),
            result("d", json.dumps({"encrypted_content": blob})),
            result("e", {"signature": "def total(cart) -> int"}),
            done(),
        ],
    )
    data, provenance = export(source)
    assert leaks(data, [PICTURE, blob]) == []
    assert provenance.removed == {"image": 3, "blob": 4}
    assert "def total(cart) -> int" in readable(data)
    kept = exported_trace(source, tmp_path, keep_images=True)
    assert kept.events[1].images[0].data == PICTURE
    assert blob not in readable(export(source, keep_images=True)[0])


def test_chosen_texts_and_patterns_cannot_break_the_trace(tmp_path):
    updates = [prompt("ACME's ticket AB-1234"), say("ac"), say("me"), *sh("ls", "2 files"), done()]
    source = trace_of(tmp_path, updates)
    trace = exported_trace(source, tmp_path, texts=("acme",), patterns=(r"AB-\d+",))
    assert [event.text for event in trace.events[1:3]] == [
        "[REDACTED:custom]'s ticket [REDACTED:custom]",
        "[REDACTED:custom]",
    ]
    stats = exported_trace(source, tmp_path, patterns=(r"\w+", "x*")).stats
    assert (stats.status, stats.tool_calls, stats.duration_ms) == ("completed", 1, 5000)


def test_ids_that_differed_only_in_a_secret_stay_apart(tmp_path):
    first, second = (f"ghp_{noise(36, seed=seed)}" for seed in (1, 2))
    updates = [prompt(), call(first), call(second), result(second, status="failed"), result(first)]
    trace = exported_trace(trace_of(tmp_path, updates), tmp_path)
    assert [event.status for event in trace.events[2:]] == ["completed", "failed"]


def test_ordinary_text_stays(tmp_path):
    text = (
        "Basic usage: max_tokens=4096, PASSWORD=test, then run the test. Commit "
        f"{noise(40, '0123456789abcdef')} of task-management-service-layer, as root. "
        "npm i react@18.2.0; git clone git@example.org:shop.git; src/home/page.tsx; icon@2x.png"
    )
    updates = [prompt(text), result("c", {"inputTokens": 5, "authMethods": ["basic"]}), done()]
    source = trace_of(tmp_path, updates)
    data, provenance = export(source)
    assert provenance.removed == {}
    assert data.splitlines()[:-1] == source.read_bytes().splitlines()[:-1]


def test_exporting_an_export_changes_nothing(tmp_path):
    source = trace_of(tmp_path, in_every_field(f"{GITHUB_TOKEN} /home/zelda zelda@example.org"))
    once, _ = export(source)
    source.write_bytes(once)
    assert export(source)[0] == once


def test_a_field_that_was_harmless_in_one_object_is_judged_again_in_another():
    scrubber, text = Scrubber(), "correct-horse-9-battery"
    harmless = [
        {"name": "colour", "value": text},
        {"data": text, "password": 1},
        {"signature": "a"},
    ]
    assert scrubber.clean({"rawInput": harmless}) == {"rawInput": harmless}
    risky = [
        {"name": "DB_PASSWORD", "value": text},
        {"type": "redacted_thinking", "data": text, "password": 48151623},
        {"type": "thinking", "signature": "a"},
    ]
    assert scrubber.clean({"rawInput": risky})["rawInput"] == [
        {"name": "DB_PASSWORD", "value": "[REDACTED:password]"},
        {"type": "redacted_thinking", "password": "[REDACTED:password]"},
        {"type": "thinking"},
    ]
    scrubber.add_secret(text)
    assert text not in str(scrubber.clean({"rawInput": harmless}))
