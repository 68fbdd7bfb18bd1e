"""The operator's page, run as it is written."""

import re
import shutil
import subprocess

import pytest

# The page's ports are fixed, and it leaves its servers running.
PRIVATELY = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]


@pytest.mark.full
def test_updates_going_back_and_two_operators(octopir, root, tmp_path):
    if not all(map(shutil.which, ("unshare", "ip", "curl"))):
        pytest.skip("needs unshare, ip and curl")
    if subprocess.run([*PRIVATELY, "true"], check=False).returncode:
        pytest.skip("no namespaces here")
    page = (root / "docs/operating.md").read_text().partition("## Replicas")[0]
    commands = "".join(re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S))
    path = f"{octopir.program.parent}:{octopir.environment['PATH']}"
    done = subprocess.run(
        [*PRIVATELY, "--mount-proc", "bash", "-ec", "ip link set lo up\n" + commands],
        cwd=tmp_path,
        env=octopir.environment | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    records = re.findall(r"^\w+\.example,\w+$", done.stdout, re.M)
    assert records == [
        "new.example,phishing",
        "old.example,spam",
        "old.example,spam",
        "new.example,phishing",
    ]
