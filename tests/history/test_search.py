"""`traceviz search`, over real transcripts in a private home."""

import gzip
import json
import unicodedata
from datetime import UTC, datetime

import pytest

from tests.support import claude, codex
from tests.support.claude import assistant, of_agent, outcome, use, user
from tests.support.processes import run, run_json
from traceviz.history.filters import Filters, parse_filters
from traceviz.history.history import History
from traceviz.history.search.query import search


def id_of(number):
    return f"{number:08x}-0000-4000-8000-000000000000"


@pytest.fixture
def session(private_home):
    """Writes a Claude Code session, begun on that day of March 2026."""

    def write(day, *records, **options):
        path = private_home / f".claude/projects/shop/{id_of(day)}.jsonl"
        start = datetime(2026, 3, day, 12, tzinfo=UTC)
        return claude.write(path, records, session=id_of(day), start=start, **options)

    return write


def found(text=None, limit=0, matches=0, **filters):
    return search(History.open(), text, parse_filters(filters), limit, matches).runs


def days(runs):
    return [int(it.issue_id[:8], 16) for it in runs]


def said(text):
    return assistant({"type": "text", "text": text})


def edit(call_id, path, new="new", **result):
    call = use(call_id, "Edit", file_path=path, old_string="old", new_string=new)
    return assistant(call), outcome(call_id, **result)


def shell(call_id, command, output="ok"):
    return assistant(use(call_id, command=command)), outcome(call_id, output)


def test_every_sort_of_text_is_found_and_leads_to_its_event(session):
    long_output = "filler\n" * 50_000 + "in_output"
    path = session(
        1,
        user("in_prompt"),
        assistant({"type": "thinking", "thinking": "in_thought"}),
        *shell("a", "echo in_input", long_output),
        *edit("b", "/work/shop/a.py", "in_change"),
        assistant(use("task", "Task", prompt="Look")),
        outcome("task", toolUseResult={"agentId": "x"}),
        said("in_reply"),
    )
    child = path.with_suffix("") / "subagents/agent-x.jsonl"
    claude.write(child, of_agent("x", user("Look"), said("in_subagent")), session=id_of(1))
    for place in ("prompt", "thought", "input", "output", "change", "reply", "subagent"):
        [hit] = found(f"IN_{place}")
        [match] = hit.matches
        assert (hit.hits, match.place) == (1, place.replace("subagent", "reply"))
        events = run_json("events", path, "--grep", f"in_{place}")
        assert match.event_id in [event["id"] for event in events]
    assert found("in_nothing") == []


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("transitionSessionTurnEnd", "IONSESSIONTUR"),
        ("Straße", "STRASSE"),
        ("STRASSE", "straße"),
        ("İstanbul", "istanbul"),
        ("ISPARTA", "\u0131sparta"),
        ("ΟΔΟΣ", "οδος"),
        ("ОШИБКА", "ошибка"),
        (unicodedata.normalize("NFD", "Café"), "CAFÉ"),
        ("Café", unicodedata.normalize("NFD", "café")),
        (unicodedata.normalize("NFD", "한글"), "한글"),
        ("修复购物车的错误", "购物车"),
        ("修复购物车的错误", "车"),
        ("🛒", "🛒"),
        ("100%_sure", "%_"),
        ("""say "it's" \\ so""", """"it's" \\"""),
        ("a.*[b](c)+?", ".*[b]("),
        ("--no-verify", "--no-v"),
        ("first\r\nsecond", "FIRST\nsecond"),
        ("\x1b[31mFAIL\x1b[0m cart", "fail cart"),
    ],
)
def test_any_substring_is_found_in_any_case_or_script(session, written, typed):
    session(1, user("Go"), *shell("a", "ls", f"ß→ß {written} ß"))
    session(2, user("Go"), *shell("a", "ls", "ß→ß a cart that will fail, first and second"))
    [hit] = found(typed)
    [match] = hit.matches
    shown = " ".join(written.replace("\x1b[31m", "").replace("\x1b[0m", "").split())
    assert (days([hit]), match.snippet) == ([1], f"ß→ß {shown} ß")
    marked = match.snippet[slice(*match.highlight)]
    assert marked in shown
    assert days(found(marked.replace("first ", "first\n"))) == [1]


def test_a_match_never_spans_two_fields_or_events(session):
    session(1, user("alpha"), said("beta"), assistant(use("a", command="gamma", description="pi")))
    assert [found(it) for it in ("alphabeta", "alpha beta", "gammapi", "gamma pi")] == [[]] * 4


def test_a_snippet_is_short_and_safe_for_a_terminal(session):
    session(1, user(f"{'x' * 500} \x1b]0;title\x07\u202e\x9bNeedle\x08\ud83d\n\t {'y' * 500}"))
    [match] = found("needle")[0].matches
    assert match.snippet == f"…{'x' * 39} Needle\ufffd {'y' * 88}…"


def test_text_that_no_event_shows_counts_under_the_event_before_it(session):
    remark = {"type": "assistant", "message": {"content": [{"text": "a passing remark"}]}}
    copy = {"agentId": "x", "message": assistant(use("c")), "normalizedMessages": [remark]}
    path = session(
        1,
        user("<command-message>review</command-message>\n<command-name>/review</command-name>"),
        user("Check every migration", isMeta=True),
        assistant(use("task", "Task", prompt="Look")),
        {"type": "progress", "parentToolUseID": "task", "data": copy},
        user("[Request interrupted by user]"),
    )
    lines = (json.loads(line) for line in path.read_text().splitlines())
    path.write_text("".join(json.dumps(it, separators=(",", ":")) + "\n" for it in lines))
    texts = "every migration", "passing remark", "Request interrupted"
    places = [(it.event_id, it.place) for text in texts for it in found(text)[0].matches]
    assert places == [("1", "aside"), ("2.0", "aside"), ("3", "aside")]


def test_an_output_that_was_only_previewed_is_searched_whole(session, tmp_path):
    def previewed(call_id, name, **fields):
        text = f"<persisted-output>\nFull output saved to: /far/tool-results/{name}\n\nPreview"
        return assistant(use(call_id)), outcome(call_id, text, **fields)

    inline = previewed("a", "gone.txt", toolUseResult={"stdout": "kept inline"})
    path = session(1, user("Go"), *inline, *previewed("b", "b.txt"), *previewed("c", "link.txt"))
    (folder := path.with_suffix("") / "tool-results").mkdir(parents=True)
    (folder / "b.txt").write_text("kept beside")
    (tmp_path / "private").write_text("kept elsewhere")
    (folder / "link.txt").symlink_to(tmp_path / "private")
    [hit] = found("kept")
    assert [it.snippet for it in hit.matches] == ["kept inline", "kept beside"]


def test_runs_where_it_was_typed_or_changed_come_first(session):
    session(1, user("Fix needle"))
    session(2, user("Go"), *edit("a", "/work/shop/a.py", "needle"))
    session(3, user("Go"), *edit("a", "/work/shop/a.py", "needle", is_error=True))
    session(4, user("Go"), *shell("a", "ls", "needle"), *shell("b", "ls", "needle"))
    session(5, user("Go"), *shell("a", "ls", "needle"))
    assert days(found("needle")) == [1, 2, 3, 5, 4]
    result = search(History.open(), "needle", Filters(), 2)
    assert (days(result.runs), result.total, result.searched) == ([1, 2], 5, 5)


def test_hits_count_events_and_the_most_telling_is_shown_first(session):
    session(1, user("Go"), *shell("a", "echo needle", "needle needle"), user("That needle"))
    [hit] = found("needle", matches=1)
    assert (hit.hits, [it.place for it in hit.matches]) == (2, ["prompt"])


def test_codex_and_compressed_runs_are_searched(private_home):
    records = [codex.meta(), *codex.turn(codex.function("a", cmd="rg needle"))]
    path = private_home / f".codex/sessions/2026/03/01/rollout-{codex.THREAD}.jsonl.gz"
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(codex.encode(records)))
    assert [it.issue_id for it in found("NEEDLE", agent="codex")] == [codex.THREAD]


def test_a_files_history_follows_worktrees_and_moves_and_says_what_was_asked(session):
    tree = "/work/shop/.worktrees/3"
    session(
        1, user("Add a cart"), said("Shall I?"), user("yes"), *edit("a", "/work/shop/basket.py")
    )
    session(2, user("Rename it"), *shell("a", "git mv basket.py src/cart.py"))
    session(3, user("Round totals"), *edit("a", f"{tree}/src/cart.py"), cwd=tree)
    session(4, user("Others"), *edit("a", "/work/shop/src/mycart.py"))
    session(5, user("Fails"), *edit("a", "/work/shop/src/cart.py", is_error=True))
    for name in ("cart.py", "./src/cart.py", "/work/shop/src/cart.py", "basket.py"):
        assert [(it.snippet, it.prompt) for hit in found(file=name) for it in hit.matches] == [
            ("src/cart.py +1 -1", "Round totals"),
            ("basket.py -> src/cart.py", "Rename it"),
            ("basket.py +1 -1", "Add a cart"),
        ]
    assert days(found(file="src/")) == [4, 3, 2]
    assert b"asked         Round totals" in run("search", "--file", "cart.py").stdout


def test_the_filters_choose_the_runs(session):
    session(1, user("Go", gitBranch="main"), assistant(use("a"), model="claude-opus-4-5"))
    session(2, user("Go", gitBranch="maintenance"), said("Done"), cwd="/work/shopping")
    retries = [
        it for n in range(6) for it in (assistant(use(f"c{n}")), outcome(f"c{n}", "No", True))
    ]
    session(3, user("Go"), *retries, cwd="/work/shop/.worktrees/3")
    kind = run_json("diagnose", id_of(3))[0]["findings"][0]["kind"]
    for filters, expected in [
        ({}, [3, 2, 1]),
        ({"project": "shop"}, [3, 1]),
        ({"project": "/work/shop/"}, [3, 1]),
        ({"project": "ping"}, [2]),
        ({"branch": "main"}, [1]),
        ({"branch": "main*"}, [2, 1]),
        ({"branch": "tenan"}, [2]),
        ({"agent": "claude"}, [3, 2, 1]),
        ({"agent": "claude-code"}, [3, 2, 1]),
        ({"agent": "codex"}, []),
        ({"model": "Opus-4.5"}, [1]),
        ({"finding": kind}, [3]),
        ({"since": "2026-03-02T00:00Z", "until": "2026-03-03T00:00Z"}, [2]),
    ]:
        assert days(found(**filters)) == expected, filters


def test_the_command_prints_ids_facts_and_how_to_open_a_hit(session):
    reply = assistant(use("a"), model="claude-opus-4-5", usage=(0, 0, 0, 40_000))
    session(1, user("Never use --no-verify", gitBranch="till"), reply)
    lines = run("search", "--", "--NO-verify").stdout.decode().splitlines()
    assert lines[0].split()[:1] + lines[0].split()[3:6] == ["00000001", "shop", "till", "~$1.00"]
    assert lines[1].split()[:2] == ["1", "prompt"]
    assert lines[-1] == "1 run. Open one with: traceviz view 00000001 --event 1"
    [[hit]] = [it["runs"] for it in run_json("search", "never", "use")]
    assert (hit["issueId"], hit["title"], hit["hits"]) == (id_of(1), "Never use --no-verify", 1)
    assert hit["matches"][0]["eventId"] == "1"
    missed = run("search", "absent")
    assert (missed.returncode, missed.stderr) == (
        0,
        b"traceviz: no run holds 'absent' (1 searched)\n",
    )


def test_an_empty_history_says_where_it_looked(private_home):
    finished = run("search", "x", "--json")
    assert json.loads(finished.stdout)["runs"] == []
    [line] = finished.stderr.decode().splitlines()
    assert str(private_home / ".claude/projects") in line


@pytest.mark.parametrize(
    ("option", "value"),
    [("--since", "2026-02-30"), ("--until", "soon"), ("--finding", "oops"), ("--dir", "nowhere")],
)
def test_a_bad_option_gets_one_line_that_names_it(option, value):
    finished = run("search", option, value)
    [line] = finished.stderr.decode().splitlines()
    assert (value in line, bool(finished.returncode), finished.stdout) == (True, True, b"")


def test_a_phrase_is_found_across_emphasis_code_and_a_link(session):
    session(1, user("Why?"), said("The **total** uses `round` [here](https://example.org) too"))
    assert days(found("the total uses round here too")) == days(found("**total** uses")) == [1]
