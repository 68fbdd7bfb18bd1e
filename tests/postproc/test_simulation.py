"""The simulated cluster, against times that can be worked out by hand."""

import json
import shutil
import subprocess

import pandas as pd
import pytest

from octopir import simulation

GIB = 1 << 30
DECK = """
network = {platform = "fat-tree.xml", message_ns = 300}
node = {ranks = 4, read_rate = "16 GB", copy_rate = "5 GB"}
database.record_bytes = 256
rates.dpf = {batch_1 = "10 GB", batch_64 = "2 GB"}
rates.inspire = {batch_1 = "5 GB", batch_64 = "1 GB"}

[study]
schemes = ["dpf", "inspire"]
batches = [1]
ranks = [2, 8]
weak_gib = 1
strong_gib = 4
target_gib = 8
target_ms = 100
most_nodes = 5
"""


@pytest.fixture
def simulator(octopir, root, tmp_path):
    program = octopir.program.with_name("octopir-simulate")
    if not program.exists():
        pytest.skip("this build has no SimGrid")
    shutil.copy(root / "jobs/simulation/fat-tree.xml", tmp_path)
    (tmp_path / "cluster.toml").write_text(DECK)
    return simulation.Simulator(program, tmp_path / "cluster.toml", 4)


def test_a_study_keeps_to_the_rates_and_the_cap(simulator, tmp_path, capsys):
    assert simulation.main([str(simulator.program), str(simulator.deck), str(tmp_path)]) == 0
    table = pd.read_csv(tmp_path / "simulated.csv").set_index(["kind", "scheme", "ranks"])
    # Two ranks scan at their own rate. Four share the node's, and read half of their rows.
    assert table.seconds["weak", "dpf", 2] == pytest.approx(GIB / 10e9, rel=0.01)
    assert table.seconds["weak", "dpf", 8] == pytest.approx(4 * GIB / 2 / 16e9, rel=0.01)
    assert table.seconds["strong", "dpf", 8] == pytest.approx(GIB / 16e9, rel=0.01)
    assert "Simulated weak scaling" in (tmp_path / "simulated-weak.svg").read_text()
    printed = capsys.readouterr().out
    assert "dpf: 3 nodes, 12 ranks" in printed  # 4 GiB at 16 GB/s take 268 ms
    assert "inspire: more than 5 nodes" in printed


def test_queries_wait_for_a_slow_network_unless_they_travel_during_a_scan(simulator, tmp_path):
    platform = tmp_path / "fat-tree.xml"
    platform.write_text(platform.read_text().replace("100Gbps", "1Gbps"))
    plain, overlapped = (simulator.point("inspire", 16, 8, 64, overlap=o) for o in (False, True))
    # A query has 1 MiB of selectors, of which the second node needs half.
    wire_seconds = 64 * (1 << 19) * 8 / 1e9
    assert plain["seconds"] - plain["evaluate"] > wire_seconds
    assert overlapped["seconds"] < plain["seconds"] - 0.9 * wire_seconds


def test_the_shipped_cluster_runs(simulator, root):
    shipped = simulation.Simulator(simulator.program, root / "jobs/simulation/cluster.toml", 32)
    assert shipped.point("dj-hybrid", 1, 16, 64)["messages"] > 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"node.rank": 2}, "unknown key node.rank"),
        ({"run.batch": 8}, "rates.dpf.batch_8 is missing"),
        ({"run.ranks": 2000}, "has 256 hosts, and 2,000 ranks need 500"),
        ({"network.platform": "none.xml"}, "there is no file"),
        ({"network.platform": "cluster.toml"}, "cannot read the platform"),
    ],
)
def test_a_bad_deck_is_refused(simulator, change, words):
    keys = {"scheme.name": "dpf", "database.bytes": GIB, "run.ranks": 2, "run.batch": 1}
    keys |= {"run.overlap": False} | change
    settings = [f"{key}={json.dumps(value)}" for key, value in keys.items()]
    command = [simulator.program, simulator.deck, *settings]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
