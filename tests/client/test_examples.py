"""The examples, run as a developer runs them."""

import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from servers import Servers


@pytest.fixture
def python(octopir, root):
    where = {"OCTOPIR": str(octopir.program), "PYTHONPATH": str(root / "clients/python/src")}
    return lambda *arguments: subprocess.check_output(
        [sys.executable, *arguments], cwd=root, env=octopir.environment | where, text=True
    ).splitlines()


def test_passwords(python, tmp_path):
    (tmp_path / "leak").write_text("123456\ndragon\n123456\nSunshine\n9 gulls & a kiln\n")
    assert python("examples/passwords.py", tmp_path / "leak") == [
        "bank: not in the leak",
        "forum: not in the leak",
        "mail: LEAKED, change it",
        "tv: LEAKED, change it",
    ]


@pytest.mark.skipif(not Path("/usr/share/ieee-data/oui.csv").exists(), reason="needs ieee-data")
def test_vendors(python):
    assert python("examples/vendors.py") == [
        "b8:27:eb:12:34:56 Raspberry Pi Foundation",
        "02:00:00:00:00:01 (not assigned)",
    ]


def test_embeddings(python):
    assert python("examples/embeddings.py") == ["fetched (5, 64), equal to the table's: True"]


def test_the_readme(python, octopir, root, zones):
    (code,) = re.findall(
        r"```python\n(from octopir_client.*?)```", (root / "README.md").read_text(), re.S
    )
    octopir("pack", zones / "Europe", "-o", "zones.h5")
    with closing(Servers(octopir)) as servers:
        url = servers.start("zones.h5", "--scheme", "trivial").url
        code = code.replace("http://127.0.0.1:8450", url).replace("Europe/", "")
        assert python("-c", code) == [f"{len((zones / 'Europe/Paris').read_bytes())} [None]"]
