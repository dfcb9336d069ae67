"""What is a lesson, and what is not."""

from pathlib import Path

import pytest

from tests.support import codex
from tests.support.lessons import (
    call,
    edited,
    failed,
    learned,
    missed,
    ran,
    said,
    session,
    twice,
    typed,
)

RED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 3 passed"
LONG_LINE = "cart.py:3:89: E501 Line too long (99 > 88)\nFound 1 error."


def test_errors_are_grouped_without_their_paths_and_numbers():
    for path, size in (("/work/shop/a.log", 26_000), ("/var/b.txt", 31_500)):
        error = f"{path} ({size} tokens) exceeds the limit. Use an offset."
        session(call("Read", error, True, file_path=path))
    (lesson,) = learned()
    assert lesson.summary == "A read fails with `… (# tokens) exceeds the limit`."
    assert "range" in lesson.advice


def test_one_run_makes_no_lesson():
    session(missed("/work/shop/a.py"), missed("/work/shop/a.py"))
    assert learned() == []


def test_a_missing_path_names_the_one_that_was_meant():
    for day, root in enumerate(("/work/shop", "/work/copy")):
        session(
            missed(f"{root}/ci.yml"), call("Read", file_path=f"{root}/ci.yaml"), cwd=root, days=day
        )
    (lesson,) = learned("missing_path")
    assert lesson.advice == "There is no `ci.yml`: use `ci.yaml`."


def test_a_missing_path_is_no_lesson_once_it_has_been_made():
    twice(lambda: [failed("cat notes.py", "cat: notes.py: No such file or directory")])
    assert len(learned("missing_path")) == 1
    session(call("Write", file_path="/work/shop/notes.py", content="x"), days=5)
    assert learned() == []


@pytest.mark.parametrize(
    ("wrong", "output", "right"),
    [
        ("npm test", 'npm error Missing script: "test"', "pnpm vitest run"),
        ("python tools/seed.py", "bash: python: command not found", "python3 tools/seed.py"),
        ("pytest -q", "E   ModuleNotFoundError: No module named 'shop'", "uv run pytest -q"),
        ("pytest", f"KeyError: 'DB'\n{RED}", "DB=test pytest"),
        ("gh pr diff --stat", "unknown flag: --stat", "gh pr diff --name-only"),
        ("docker-compose up -d", "sh: 1: docker-compose: not found", "docker compose up -d"),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", "cd api && make test"),
    ],
)
def test_a_failing_command_comes_with_the_one_that_worked(wrong, output, right):
    twice(lambda: [failed(f"{wrong} 2>&1", output), ran("ls"), ran(right)])
    (lesson,) = learned()
    assert lesson.advice.startswith(f"Run `{right}`, not `{wrong}`")


def test_a_check_that_starts_and_finds_a_fault_has_worked():
    excluded = "package it: build constraints exclude all Go files\nFAIL\tit [setup failed]"
    twice(
        lambda: [failed("go test ./it", excluded), failed("go test -tags=it ./it", "--- FAIL: T")]
    )
    (lesson,) = learned()
    assert "build constraints" in lesson.summary
    assert lesson.advice.startswith("Run `go test -tags=it ./it`")


@pytest.mark.parametrize(
    "steps",
    [
        lambda: [failed("pytest", RED), edited(), ran("pytest", "4 passed")],
        lambda: [failed("pytest", RED), ran("pytest -k price", "1 passed")],
        lambda: [failed("go build", "a.go:1:2: undefined: x"), edited(), ran("go build")],
        lambda: [failed("go test ./...", "a_test.go:12: wanted an error (nil)\n--- FAIL: T")],
        lambda: [failed("grep -r price .", "")],
        lambda: [failed("git merge main", "CONFLICT (content): a\nAutomatic merge failed")],
        lambda: [call("Read", "<tool_use_error>Sibling tool call errored</tool_use_error>", True)],
        lambda: [call("Edit", "The user doesn't want to proceed with this tool use.", True)],
        lambda: [edited(), ran("pytest", "4 passed"), said("Done."), typed("commit and push")],
    ],
    ids=[
        "red",
        "narrowed",
        "build",
        "log",
        "no match",
        "conflict",
        "sibling",
        "refusal",
        "request",
    ],
)
def test_ordinary_work_is_no_lesson(steps):
    twice(steps)
    assert learned() == []


def test_a_rule_counts_once_until_it_is_mended():
    def steps():
        broken = [failed("ruff check .", LONG_LINE) for _ in range(3)]
        return [broken[0], edited(), broken[1], edited(), ran("ruff check ."), broken[2]]

    twice(steps)
    (lesson,) = learned()
    assert (lesson.kind, lesson.runs, lesson.count) == ("broken_rule", 2, 4)
    assert "`E501`" in lesson.advice
    assert "`ruff check`" in lesson.advice


def test_a_silenced_rule_is_named_even_at_the_end_of_a_long_line():
    line = f"total = {' + '.join(['price'] * 40)}"
    twice(lambda: [failed("ruff check", LONG_LINE), edited(line, f"{line}  # noqa: E501")])
    broken, silenced = learned("broken_rule") + learned("silenced_rule")
    assert broken.summary.endswith("In 2 runs it was silenced.")
    assert silenced.advice.startswith("Do not silence `E501`")


def test_bypassed_hooks_are_a_lesson():
    twice(lambda: [failed("git commit -m x", LONG_LINE), ran("git commit --no-verify -m x")])
    (lesson,) = learned("weakened_check")
    assert "hooks were bypassed" in lesson.summary


@pytest.mark.parametrize("finish", [lambda: said("Done."), lambda: ran("git commit -am 'Add'")])
def test_a_check_that_was_left_out_and_then_failed(finish):
    def steps():
        work = [edited(), ran("pytest", "4 passed"), finish()]
        return [*work, typed("lint is failing"), failed("npm run lint", LONG_LINE)]

    twice(steps)
    (lesson,) = [it for it in learned() if it.kind != "broken_rule"]
    assert lesson.kind == "forgotten_check"
    assert lesson.advice.startswith("Run `npm run lint` after your last edit")


def test_a_failure_after_more_edits_was_not_forgotten():
    def steps():
        work = [edited(), ran("ruff check"), said("Done.")]
        return [*work, typed("Now add tax"), edited("b", "c"), failed("pytest", RED)]

    twice(steps)
    assert learned() == []


def test_a_commit_of_unchecked_code_names_the_usual_check():
    twice(lambda: [ran("make test"), edited(), ran("git add . && git commit -m 'Add'")])
    twice(lambda: [edited(path="/work/shop/README.md"), ran("git commit -am 'Say'")])
    (lesson,) = learned()
    assert lesson.runs == 2
    assert lesson.advice == "Run `make test` after your last edit, before you commit."


def test_corrections_are_grouped_by_their_words():
    for text in ("No, use pnpm, not npm.", "don't use npm here, we use pnpm", "Never touch vendor"):
        session(ran("npm install"), said("Installed."), typed(text), said("I will."))
    (lesson,) = learned()
    assert (lesson.kind, lesson.runs) == ("correction", 2)
    assert "pnpm" in lesson.advice


def test_a_correction_in_another_language_is_known_by_what_happened():
    def steps():
        stop = typed("[Request interrupted by user]")
        return [edited(), stop, typed("不要修改生成的文件"), ran("git restore cart.py")]

    twice(steps)
    assert [it.evidence for it in learned()] == ["不要修改生成的文件"]


def test_an_opening_prompt_is_no_correction():
    twice(lambda: [typed("Never use tabs"), said("I will not.")])
    assert learned() == []


def test_another_agents_errors_are_grouped_too():
    for number in (1, 2):
        patch = f"*** Begin Patch\n*** Update File: f{number}.py\n@@\n-a\n+b\n*** End Patch"
        error = (
            f"apply_patch verification failed: Failed to find expected lines in /w/f{number}.py:"
        )
        work = codex.turn(
            codex.item("custom_tool_call", call_id=f"c{number}", name="apply_patch", input=patch),
            codex.item(
                "custom_tool_call_output", call_id=f"c{number}", output=f"{error}\nx{number}"
            ),
        )
        path = Path.home() / ".codex" / "sessions" / f"rollout-{number}.jsonl"
        codex.write(path, [codex.meta(f"{codex.THREAD[:-1]}{number}"), *work])
    (lesson,) = learned()
    assert lesson.runs == 2
    assert "copy the old text exactly" in lesson.advice
