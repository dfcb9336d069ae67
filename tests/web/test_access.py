import os

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.places import SAMPLES
from traceviz import create_app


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


@pytest.mark.parametrize("name", ["localhost", "traces.example.com"])
@pytest.mark.parametrize("form", ["{}:4150.other.example", "{}:x", "other.example@{}", "{}/x"])
def test_a_host_is_a_name_and_a_port_of_digits(tmp_path, name, form):
    odd = form.format(name)
    app = create_app(tmp_path, allow_hosts=["traces.example.com"])
    with TestClient(app, base_url="http://localhost") as client:
        assert client.get("/health", headers={"Host": odd}).status_code == 400
        with client.websocket_connect("/ws", headers={"Host": f"{name}:4150"}) as socket:
            assert socket.receive_json()["type"] == "init"
        for headers in ({"Host": odd}, {"Host": "localhost", "Origin": f"http://{odd}"}):
            with (
                pytest.raises(WebSocketDisconnect),
                client.websocket_connect("/ws", headers=headers),
            ):
                pass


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


def test_the_bearer_scheme_is_asked_for_and_read_in_any_case(tmp_path):
    with TestClient(create_app(tmp_path, token="t0ken"), base_url="http://localhost") as client:
        assert client.get("/").headers["www-authenticate"] == "Bearer"
        assert client.get("/", headers={"Authorization": "bearer  t0ken"}).is_success
        assert client.get("/", headers={"Authorization": "Basic t0ken"}).status_code == 401


def test_under_a_prefix_the_cookie_holds_any_token_and_goes_nowhere_else(tmp_path):
    token = 'a+b/c= ;"✓%41'
    daemon = Starlette(routes=[Mount("/ops/traces", create_app(tmp_path, token=token))])
    with TestClient(daemon, base_url="https://127.0.0.1") as client:
        assert client.get("/ops/traces/health").is_success
        cookie = client.get("/ops/traces/", params={"token": token}).headers["set-cookie"]
        assert "; Path=/ops/traces; Secure; " in cookie
        assert client.get("/ops/traces/api/v1/tickets").is_success
        assert "cookie" not in client.get("/ops/other").request.headers


@pytest.mark.parametrize("prefix", ["", "/traces"])
def test_the_health_check_is_open_with_a_root_path(tmp_path, prefix):
    app = create_app(tmp_path, token="t0ken")
    with TestClient(app, base_url="http://localhost", root_path="/traces") as client:
        assert client.get(f"{prefix}/health").is_success
        assert client.get(f"{prefix}/api/v1/tickets").status_code == 401


def test_head_and_forwarded_headers_with_another_servers_variables_set(start_server):
    server = start_server("serve", SAMPLES, env=os.environ | {"WEB_CONCURRENCY": "auto"})
    for path in ("/", "/health", "/api/v1/tickets/SHOP-207/events"):
        answer = server.request("HEAD", path)
        assert (answer.status_code, answer.content) == (200, b"")
    disguised = {"Host": "evil.example", "X-Forwarded-Host": "localhost"}
    assert server.get("/", headers=disguised).status_code == 400
