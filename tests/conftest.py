import os

import pytest
from hypothesis import HealthCheck, Phase, settings

from tests.faults.effort import SOAKING, scaled
from tests.support.homes import home_variables, inherited_variables
from tests.support.processes import Server

# Only a soak draws new examples, and no test may fail because the machine is slow.
settings.register_profile(
    "traceviz",
    derandomize=not SOAKING,
    database=None,
    deadline=None,
    max_examples=scaled(100),
    phases=set(Phase) - {Phase.explain},  # On a whole run, that takes minutes.
    print_blob=True,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("traceviz")


def pytest_xdist_auto_num_workers():
    """Use one worker more than there are cores, since tests spend time waiting for servers."""
    return min((os.cpu_count() or 1) + 1, 8)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Escape lone surrogates in a report, which would end a parallel run as it is sent."""
    report = yield
    report.sections = [(name, _escaped(text)) for name, text in report.sections]
    if report.failed and _escaped(report.longreprtext) != report.longreprtext:
        report.longrepr = _escaped(report.longreprtext)
    return report


def _escaped(text):
    return text.encode(errors="backslashreplace").decode()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test, and every process it starts, away from this user's own folders."""
    home = tmp_path_factory.mktemp("home")
    for name in inherited_variables():
        monkeypatch.delenv(name)
    for name, value in home_variables(home).items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture
def start_server():
    """Starts real servers, which must end without a traceback."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.stderr
