"""Counting, ranking and printing lessons."""

from datetime import timedelta

from markdown_it import MarkdownIt

from tests.support.lessons import (
    call,
    failed,
    learned,
    missed,
    ran,
    records_of,
    said,
    session,
    twice,
)
from tests.support.lines import START
from tests.support.processes import run, run_json
from traceviz.model.times import epoch_ms
from traceviz.run import Run


def slip(name):
    return [*missed(f"/work/shop/{name}.py"), *call("Read", file_path="/work/shop/other.txt")]


def test_weeks_run_on_to_the_latest_of_the_history():
    session(slip("a"), slip("b"), days=1)
    session(slip("c"), days=15)
    session(said("Hello"), days=29, cwd="/work/blog")
    (lesson,) = learned(project="shop")
    assert (lesson.runs, lesson.count, lesson.projects) == (2, 3, ["/work/shop"])
    assert [(it.count, it.active_runs) for it in lesson.weekly] == [
        (2, 1), (0, 0), (1, 1), (0, 0), (0, 0),
    ]  # fmt: skip
    assert lesson.weekly[0].week == "2026-03-02"
    assert lesson.first_date < "2026-03-05" < "2026-03-15" < lesson.last_date


def test_dates_filter_by_each_mistakes_own_time():
    session(slip("a"), slip("b"))
    session(slip("c"), slip("d"), cwd="/work/blog")
    between = epoch_ms(START + timedelta(seconds=4))
    assert [it.count for it in learned()] == [4]
    assert [it.count for it in learned(since_ms=between)] == [2]
    assert [it.count for it in learned(until_ms=between)] == [2]


def test_a_forks_copied_history_counts_once():
    shared = records_of(slip("a"))
    session(records=shared)
    session(records=[*shared, *said("Forked")])
    assert learned() == []
    session(slip("b"), days=1)
    assert [(it.runs, it.count) for it in learned()] == [(2, 2)]


def test_the_costliest_comes_first():
    for name in "abc":
        session(slip(name))
    looks = range(4)
    twice(
        lambda: [
            failed("tox", "tox: command not found"),
            *(ran("ls") for _ in looks),
            ran("uvx tox"),
        ]
    )
    costly, common = learned()
    # Each record takes a second, and each request 15 tokens.
    assert (costly.runs, costly.time_lost_ms, costly.tokens_lost) == (2, 20_000, 150)
    assert (common.runs, common.time_lost_ms, common.tokens_lost) == (3, 6000, 45)
    (report,) = run_json("lessons", "--limit", 1)
    assert ([it["summary"] for it in report["lessons"]], report["total"]) == ([costly.summary], 2)


def test_each_example_is_the_event_that_failed():
    files = {path.stem: path for path in (session(ran("ls"), slip(name)) for name in "ab")}
    (report,) = run_json("lessons", "--limit", 0)
    examples = report["lessons"][0]["examples"]
    assert {it["issueId"] for it in examples} == set(files)
    text = run("lessons").stdout.decode()
    for example in examples:
        event = Run.open(files[example["issueId"]]).timeline.rows.find(example["eventId"])
        assert (event.name, event.status) == ("Read", "failed")
        assert f"{example['issueId']}#{example['eventId']}" in text


def test_trace_text_is_redacted_and_stays_text():
    secret = "ghp_" + "aB3dE6gH9" * 4
    error = f"error: `<img src=x>` [a](b) \x1b[2J cannot use {secret} in /home/ann/x"
    twice(lambda: [failed(f"deploy --token {secret}", error)])
    printed = [run("lessons", *flag).stdout.decode() for flag in ([], ["--json"], ["--markdown"])]
    for text in printed:
        assert "REDACTED" in text
        assert not any(it in text for it in (secret, "\x1b", "/home/ann"))
    html = MarkdownIt().render(printed[-1])
    assert html.count("<li>") == 1
    assert "&lt;img" in html
    assert "<img" not in html
    assert "<a " not in html


def test_a_history_with_no_lesson_says_so():
    session(ran("ls"))
    finished = run("lessons", "--markdown")
    assert (finished.returncode, finished.stdout) == (0, b"")
    assert b"no mistake recurs" in finished.stderr
