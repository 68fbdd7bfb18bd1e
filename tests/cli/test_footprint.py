"""The dry run's peak of memory, and the refusal of a case that would not fit."""

import json
import shutil
import subprocess

import pytest

from octopir import load


def deck(octopir, scheme, records, record_bytes, batch=1):
    (octopir.directory / "d.toml").write_text(
        f"database = {{records = {records}, record_bytes = {record_bytes}}}\n"
        f"scheme = {{name = '{scheme}', insecure = true}}\n"
        f"query = {{random = {batch}, batch = {batch}}}\n"
        "run = {threads = 1, device = 'cpu'}\n"
    )
    return "d.toml"


def predicted(octopir, name, ranks):
    done = octopir("run", name, "--dry-run", "--ranks", ranks, "--json")
    (case,) = json.loads(done.stdout)["cases"]
    assert case["ranks"] == ranks
    return case["peak_bytes"]


@pytest.mark.parametrize(
    ("scheme", "records", "record_bytes", "batch", "ranks"),
    [("dpf", 1 << 19, 256, 4, 4), ("inspire", 1 << 11, 1 << 13, 2, 2), ("xpir", 8, 1 << 20, 1, 1)],
)
def test_the_prediction_is_near_the_measure(octopir, scheme, records, record_bytes, batch, ranks):
    if octopir.sanitized:
        pytest.skip("the sanitizers take memory of their own")
    name = deck(octopir, scheme, records, record_bytes, batch)
    octopir("run", name, "-o", "r.h5", ranks=ranks)
    measured = load(octopir.directory / "r.h5").cases[0].data["peak_bytes"].max()
    assert 0.9 <= predicted(octopir, name, ranks) / measured <= 1.35


@pytest.mark.parametrize("scheme", ["dpf", "inspire"])
def test_more_ranks_need_less_each(octopir, scheme):
    name = deck(octopir, scheme, 1 << 28, 256)
    assert predicted(octopir, name, 1024) < predicted(octopir, name, 64) / 4


def test_a_set_up_that_cannot_fit_is_refused_though_the_shard_streams(octopir):
    name = deck(octopir, "inspire", 1 << 19, 1 << 25)
    capped = ["--set", "run.memory_bytes=256MiB"]
    message = octopir.refuses("run", name, *capped, "-o", "r.h5", status=4, timeout=60)
    assert "would not fit" in message


def on_a_node_with(octopir, mebibytes):
    """Later commands see a /proc/meminfo that says so."""
    meminfo = octopir.directory / "meminfo"
    meminfo.write_text(f"MemAvailable: {mebibytes << 10} kB\n")
    script = 'mount --bind "$0" /proc/meminfo && exec "$@"'
    node = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(meminfo)]
    if not shutil.which("unshare") or subprocess.run([*node, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    command = octopir.command
    octopir.command = lambda *arguments, **options: [*node, *command(*arguments, **options)]


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_server_that_would_not_fit_is_refused_before_it_loads(octopir, ranks):
    octopir("synth", "-o", "db.h5", "--records", 4096, "--record-bytes", 4096)
    for scheme in ("dpf", "simplepir", "inspire"):
        octopir("publish", "db.h5", "--scheme", scheme, "-o", f"{scheme}.public")
        octopir("query", f"{scheme}.public", "--index", 7, "-o", scheme)
    on_a_node_with(octopir, 8)

    def refused(*arguments):
        message = octopir.refuses(*arguments, status=4, ranks=ranks, timeout=60)
        return "db.h5 would not fit" in message and not (octopir.directory / "out").exists()

    assert refused("publish", "db.h5", "--scheme", "simplepir", "-o", "out")
    assert refused("serve", "db.h5", "--scheme", "inspire", "--listen", "127.0.0.1:0")
    assert refused("answer", "db.h5", "inspire/query.0", "-o", "out")
    held = ["--set", "run.memory_bytes=1GiB"]
    assert refused("answer", "db.h5", "dpf/query.0", "-o", "out", *held)

    # A shard may stream, and an answer makes no hint.
    for scheme in ("dpf", "simplepir"):
        octopir("answer", "db.h5", f"{scheme}/query.0", "-o", f"{scheme}.reply", ranks=ranks)
