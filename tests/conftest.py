import pytest
from hypothesis import HealthCheck, Phase, settings

from tests.faults.effort import SOAKING, scaled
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


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test, and every process it starts, away from this user's own folders."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    monkeypatch.setenv("CODEX_HOME", str(home / ".codex"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    monkeypatch.delenv("TRACEVIZ_DIR", raising=False)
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
