import pytest

from traceviz.model.events import ToolCall
from traceviz.timeline.bodies import Body
from traceviz.timeline.error_line import telling_line
from traceviz.timeline.why_failed import why_failed

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\n    raise_it()\n'
CAUSED = "\nThe above exception was the direct cause of the following exception:\n\n"
TESTIFY = (
    "    a_test.go:5: \n\t\tError Trace:\ta_test.go:5\n        \tError:      \tShould be true\n"
)
PASSED = "ok  \texample.org/cart\t0.1s\n"


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("Exit code 1\nFAIL: test_a\nTraceback\nKeyError: 'a'\nFAILED", "KeyError: 'a'"),
        ("Compiling\nerror[E0308]: mismatched types\n", "error[E0308]: mismatched types"),
        ("Exit code 127\nsh: pytst: command not found", "sh: pytst: command not found"),
        ("Exit code 3\n\n\x1b[1mall wrong\x1b[0m", "all wrong"),
        ("npm warn Old config\n[TypeError: x is no function]", "[TypeError: x is no function]"),
        ("npm warn Old config\nBuild stopped", "Build stopped"),
        ("Exit code 3", None),
        ("Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n", None),
        (f"{TRACEBACK}KeyboardInterrupt", "KeyboardInterrupt"),
        (f"{TRACEBACK}KeyError: 1\n{CAUSED}{TRACEBACK}shop.Empty: no cart", "shop.Empty: no cart"),
        ("    def test_a():\nE       assert 1 == 2\n1 failed", "E assert 1 == 2"),
        (
            "<tool_use_error>Edit failed:\nNo such text</tool_use_error>",
            "Edit failed: No such text",
        ),
        ("<tool_use_error>Two matches.\nString: panic: x</tool_use_error>", "Two matches."),
        ("> shop@1.0.0 test\nnpm error code 1\nnpm error No script", "npm error No script"),
        ("Auto-merging a\nCONFLICT (content): in a\nmerge failed", "CONFLICT (content): in a"),
        ("Rebasing (1/2)\rerror: index is locked", "error: index is locked"),
        ("[lint] $ lint\n[lint] a.go:3:1: unused\n[lint] ERROR task failed", "a.go:3:1: unused"),
        ('\treturn fmt.Errorf("failed")\n\t^\n1 issues:\n* dupl: 1', "1 issues: * dupl: 1"),
        ("thread 'a' panicked at a.rs:1:2:\nno cart", "thread 'a' panicked at a.rs:1:2: no cart"),
        ("round 1\nround 2\nCommand aborted", "Command aborted"),
        (
            "Error: logged\n--- FAIL: TestA (0s)\n    a_test.go:3: go\n    a_test.go:4: want 2\n",
            "want 2 (TestA)",
        ),
        (
            "=== RUN   TestA\n    a_test.go:3: not yet\n--- PASS: TestA (0s)\n"
            f"=== RUN   TestB\n{TESTIFY}--- FAIL: TestB (0s)\nFAIL",
            "Should be true (TestB)",
        ),
        (f"--- FAIL: TestB (0s)\n{TESTIFY}\t\tMessages:\tcart is kept", "cart is kept (TestB)"),
        ("--- FAIL: TestA (0s)\npanic: nil map\n", "panic: nil map"),
        ("--- FAIL: TestA (0s)\nFAIL", "TestA failed"),
        (f"Failed to fetch, as this test expects\n{PASSED}FAIL", None),
    ],
)
def test_the_line_that_tells_what_went_wrong(output, line):
    assert telling_line(output) == line


@pytest.mark.parametrize(
    ("command", "code", "output", "line"),
    [
        ("make", 137, "Exit code 137", "Killed (SIGKILL)"),
        ("cd src && cat a | grep 'x;y'", 1, "", "Nothing matched"),
        ("make && grep x a", 1, "", "It gave no output"),
        ("git diff --quiet", 1, "Exit code 1", "There are differences"),
        ("ls a 2>/dev/null", 2, "", "No error message: it was sent to /dev/null"),
        ("./check", 1, "Exit code 1\n---", "It gave no error message"),
        (
            "go test",
            1,
            f"{PASSED}FAIL",
            "Tests failed, in a part of the output that was not recorded",
        ),
    ],
)
def test_a_call_that_does_not_say_why_is_explained(command, code, output, line):
    call = ToolCall("tool_call", None, None, 0, 0, exit_code=code)
    assert why_failed(call, Body(output=output, data={"command": command})) == line
