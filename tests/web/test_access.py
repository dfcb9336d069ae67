import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.places import SAMPLES


def opens(url, **options):
    try:
        with connect(url, proxy=None, **options) as socket:
            return '"init"' in socket.recv()
    except InvalidStatus as refusal:
        assert refusal.response.status_code == 403  # noqa: PT017
        return False


@pytest.fixture
def server(start_server):
    return start_server("serve", SAMPLES, "--allow-host", "Traces.example.com")


def test_only_expected_host_names_are_answered(server):
    def status(host):
        return server.get("/api/v1/tickets", headers={"Host": host}).status_code

    allowed = ["localhost:1", "127.0.0.1", "[::1]:4040", "traces.example.com:443"]
    refused = ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "192.0.2.7", "["]
    assert [status(host) for host in allowed + refused] == [200] * 4 + [400] * 5


def test_only_our_own_page_may_open_the_socket(server):
    allowed = [None, server.url, "https://traces.example.com"]
    refused = ["https://evil.example", "null", "http://127.0.0.1:1", f"{server.url}.evil.example"]
    assert [opens(server.socket_url, origin=o) for o in allowed + refused] == [True] * 3 + [
        False
    ] * 4


def test_every_answer_has_a_strict_policy(server):
    for path in ("/", "/static/js/main.js", "/api/v1/tickets/x/stats", "/nowhere"):
        headers = server.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"
        assert "access-control-allow-origin" not in headers


def test_a_token_guards_everything_but_the_health_check(start_server):
    server = start_server("serve", SAMPLES, "--token", "open-sesame")
    assert server.link.endswith("/?token=open-sesame")
    for path in (
        "/",
        "/api/v1/tickets",
        "/page/rows?trace=SHOP-207&rows=0",
        "/?token=wrong",
        "/?token=é",
    ):
        assert server.get(path).status_code == 401
    assert server.get("/health").status_code == 200
    assert not opens(server.socket_url)
    assert opens(f"{server.socket_url}?token=open-sesame")
    assert server.get("/api/v1/tickets", headers={"Authorization": "Bearer open-sesame"}).is_success
    cookie = server.get("/?token=open-sesame").headers["set-cookie"]
    assert cookie.endswith("HttpOnly; SameSite=Strict")
    assert server.get("/api/v1/tickets").is_success
