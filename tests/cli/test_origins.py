"""Which web pages a server lets read its responses."""

from contextlib import closing

import pytest
from test_serve import servers, start_chor  # noqa: F401

PAGE = "https://page.example"
PREFLIGHT = {
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "authorization,content-type",
}


def ask(server, method, path, origin, headers=None, body=None):
    with closing(server.connect()) as connection:
        connection.request(method, path, body, {"Origin": origin} | (headers or {}))
        return connection.getresponse()


def reader(response):
    return response.status, response.getheader("Access-Control-Allow-Origin")


def test_no_page_may_read_by_default(servers):  # noqa: F811
    server, _ = start_chor(servers)
    assert reader(ask(server, "GET", "/v1/terms", PAGE)) == (200, None)
    assert reader(ask(server, "OPTIONS", "/v1/answer", PAGE, PREFLIGHT)) == (403, None)


def test_the_named_pages_may_read_and_no_others(servers, tmp_path):  # noqa: F811
    (tmp_path / "token").write_text("secret\n")
    origins = ("--allow-origin", "http://localhost:8000", "--allow-origin", PAGE)
    server = servers.start(*origins, "db.h5", "--scheme", "chor", "--token-file", "token")
    token = {"Authorization": "Bearer secret"}

    leave = ask(server, "OPTIONS", "/v1/answer", PAGE, PREFLIGHT)
    assert reader(leave) == (204, PAGE)
    assert "POST" in leave.getheader("Access-Control-Allow-Methods")
    assert leave.getheader("Access-Control-Allow-Headers") == "Authorization, Content-Type"

    terms = ask(server, "GET", "/v1/terms", PAGE, token)
    assert reader(terms) == (200, PAGE)
    assert "Octopir-Instance" in terms.getheader("Access-Control-Expose-Headers")
    assert terms.getheader("Vary") == "Origin"
    assert reader(ask(server, "GET", "/v1/terms", PAGE)) == (401, PAGE)
    assert reader(ask(server, "POST", "/v1/answer", PAGE, token, b"x")) == (400, PAGE)

    for other in (f"{PAGE}.other.example", f"{PAGE}:8443", "http://page.example", "null", "*"):
        assert reader(ask(server, "GET", "/v1/terms", other, token)) == (200, None)
        assert reader(ask(server, "OPTIONS", "/v1/answer", other, PREFLIGHT)) == (403, None)


def test_a_star_lets_every_page_read(servers):  # noqa: F811
    server, _ = start_chor(servers, "--allow-origin", "*")
    assert reader(ask(server, "GET", "/v1/terms", PAGE)) == (200, "*")


@pytest.mark.parametrize(
    "origin", ["page.example", f"{PAGE}/", f"{PAGE}:443", "https://*.example", "null"]
)
def test_an_origin_that_no_browser_sends_is_refused(octopir, servers, origin):  # noqa: F811
    said = octopir.refuses("serve", "db.h5", "--listen", "127.0.0.1:0", "--allow-origin", origin)
    assert "not as a browser sends it" in said
