"""What the examples need of an operator: a packed database, and servers for it on this machine.

Real servers of one database are run by people who do not collude, behind HTTPS.
"""

import contextlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

OCTOPIR = os.environ.get("OCTOPIR", "octopir")


@contextlib.contextmanager
def packed(source: str | bytes, *flags: str) -> Iterator[Path]:
    """`octopir pack`, of a file or of bytes, into a temporary database."""
    path, data = ("-", source) if isinstance(source, bytes) else (source, None)
    with tempfile.TemporaryDirectory() as directory:
        database = Path(directory, "example.h5")
        command = [OCTOPIR, "pack", path, *flags, "-o", str(database)]
        subprocess.run(command, input=data, stdout=subprocess.DEVNULL, check=True)
        yield database


@contextlib.contextmanager
def served(database: Path, *flags: str) -> Iterator[str]:
    """`octopir serve`, on a free port. It gives the URL once the server is ready."""
    log = Path(tempfile.mkdtemp(dir=database.parent), "log")
    command = [OCTOPIR, "serve", str(database), "--listen", "127.0.0.1:0", *flags]
    with log.open("w") as stream, subprocess.Popen(command, stderr=stream) as server:
        try:
            while not (ready := re.search(r"listening on (\S+).*ready:", log.read_text(), re.S)):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    raise SystemExit(f"serve ended with {server.wait(0.05)}:\n{log.read_text()}")
            yield ready[1]
        finally:
            server.terminate()
