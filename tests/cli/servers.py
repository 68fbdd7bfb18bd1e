"""Servers for the tests, all on loopback: the real one, and stand-ins that misbehave."""

import contextlib
import http.client
import http.server
import re
import socket
import subprocess
import threading
import time

from processes import ranks_under


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


class Server:
    """`octopir serve`, on a free port."""

    def __init__(self, octopir, log, *arguments, ranks=None, env=None):
        self.log = log
        with log.open("wb") as stream:
            self.process = subprocess.Popen(
                octopir.command("serve", *arguments, "--listen", "127.0.0.1:0", ranks=ranks),
                cwd=octopir.directory,
                env=octopir.environment | (env or {}),
                stdin=subprocess.DEVNULL,
                stderr=stream,
            )

    def wait_for(self, pattern):
        def said():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        wait_until(said)
        self.url, port = re.search(r"listening on (\S+:(\d+))\n", self.log.read_text()).groups()
        self.port = int(port)
        return self

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def request(self, path, body=None, headers=None, method=None):
        """The status and the body."""
        with contextlib.closing(self.connect()) as connection:
            connection.request(
                method or ("GET" if body is None else "POST"), path, body, headers or {}
            )
            response = connection.getresponse()
            return response.status, response.read()

    def send(self, data):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=120)
        connection.sendall(data)
        return connection

    def public(self):
        return b"".join(self.request(f"/v1/{part}")[1] for part in ("terms", "directory", "hint"))

    def metrics(self):
        lines = self.request("/v1/metrics")[1].decode().splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}

    def ranks(self):
        return ranks_under(self.process.pid)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()


def post(body, length=None, route="/v1/answer"):
    """A request, as bytes."""
    length = len(body) if length is None else length
    return f"POST {route} HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n\r\n".encode() + body


def response_on(connection):
    """The status and the body; status 0 if the connection was dropped."""
    with connection:
        response = http.client.HTTPResponse(connection)
        try:
            response.begin()
            return response.status, response.read()
        except ConnectionError:
            return 0, b""


class StandIn:
    """Responds with `respond(path, body)`: a status, a body, and perhaps headers. A body that is a
    list is sent in parts, with a pause of over a second between them."""

    def __init__(self, respond):
        self.seen = seen = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                seen.append((self.path, len(body)))
                status, content, *headers = respond(self.path, body or None)
                first, *rest = parts = content if isinstance(content, list) else [content]
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in ("Content-Length", sum(map(len, parts))), *headers:
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(first)
                    for part in rest:
                        time.sleep(1.1)
                        self.wfile.write(part)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


class Servers:
    """Starts servers, and stops them all when the test ends."""

    def __init__(self, octopir):
        self.octopir = octopir
        self.started = []

    def start(self, *arguments, until="ready:", **options):
        log = self.octopir.directory / f"server-{len(self.started)}.log"
        self.started.append(Server(self.octopir, log, *arguments, **options))
        return self.started[-1].wait_for(until)

    def stand_in(self, respond):
        self.started.append(StandIn(respond))
        return self.started[-1]

    def relay(self, server, route=None, change=None):
        """Passes for `server`, but sends `change(body)` for one route."""

        def respond(path, body):
            status, content = server.request(path, body)
            return status, change(content) if path == route else content

        return self.stand_in(respond)

    def close(self):
        with contextlib.ExitStack() as stack:
            for server in self.started:
                stack.callback(server.stop)
