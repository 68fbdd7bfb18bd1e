"""Serves the vendor list from one server and from two, and the page from an origin of its own."""

import contextlib
import signal
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from local import packed, served

CHECKOUT = Path(__file__).resolve().parents[2]
PUBLIC = CHECKOUT / "examples/web", CHECKOUT / "clients/web/dist"
LIST = "/usr/share/ieee-data/oui.csv"


class Files(SimpleHTTPRequestHandler):
    """Those of the two public folders, at their paths in the checkout."""

    def translate_path(self, path: str) -> str:
        file = (CHECKOUT / path.partition("?")[0].lstrip("/")).resolve()
        return str(file) if file in PUBLIC or file.parent in PUBLIC else ""

    def log_message(self, *_: object) -> None:
        pass


signal.signal(signal.SIGTERM, signal.default_int_handler)
with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
    site = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Files))
    origin = f"http://127.0.0.1:{site.server_port}"
    database = stack.enter_context(packed(LIST, "--key", "Assignment", "--key-type", "hex"))
    one, first, second = (
        stack.enter_context(served(database, "--scheme", scheme, "--allow-origin", origin))
        for scheme in ("inspire", "dpf", "dpf")
    )
    print(f"Open {origin}/examples/web/?one={one}&first={first}&second={second}", flush=True)
    site.serve_forever()
