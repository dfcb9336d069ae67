import pytest

from traceviz.shell.commands import parse_command
from traceviz.shell.outputs import failure_count, reports_failure


@pytest.mark.parametrize(
    ("line", "check"),
    [
        ("./mvnw package", "build"),
        ("mvn clean install", "build"),
        ("docker compose run --rm web bundle exec rspec", "test"),
        ("pnpm --filter web run typecheck", "build"),
        ("bash -lc 'cargo build'", "build"),
        ("pytest tests/test_cart.py -k add", "test"),
        ("pytest --version", None),
        ("pip install pytest", None),
        ("docker exec web ls tests", None),
    ],
)
def test_the_sort_of_check(line, check):
    assert parse_command(line).check == check


@pytest.mark.parametrize(
    "summary",
    [
        "\u2139 pass 3\n\u2139 fail {}",
        " 3 pass\n {} fail\n",
        "Failed:     {}, Passed:     3, Skipped:     0",
        "    0 Warning(s)\n    {} Error(s)",
        "3 files inspected, {} offenses detected",
        "9 runs, {} failures, 0 errors",
        "Tests run: 9, Failures: 0, Errors: {}",
    ],
)
def test_a_runner_s_summary(summary):
    assert (reports_failure(summary.format(2)), failure_count(summary.format(2))) == (True, 2)
    assert (reports_failure(summary.format(0)), failure_count(summary.format(0))) == (False, None)


def test_the_end_of_a_failed_maven_run():
    assert reports_failure("[ERROR] Re-run Maven using the -X switch to enable full debug logging.")


def test_offenses_that_were_all_corrected_are_no_failure():
    assert not reports_failure("3 files inspected, 2 offenses detected, 2 offenses corrected")


def test_compiler_errors_are_counted():
    assert failure_count("error: could not compile `shop` due to 3 previous errors") == 3
    assert failure_count("a.ts(1,1): error TS2322: x\na.ts(2,1): error TS2322: y") == 2
