"""octopir plan's sizing of a cluster. The golden machine is made up, with rates that are round."""

import json

import h5py
import pytest

TERABYTE = ("1TB", "--scheme", "dpf", "--device", "cpu")


@pytest.fixture(scope="module")
def rates(tmp_path_factory):
    return {"OCTOPIR_CACHE": tmp_path_factory.mktemp("rates")}


@pytest.fixture
def machine(root):
    return root / "tests/golden/machine-v1.json"


@pytest.fixture
def plan(octopir, rates, machine):
    """The plan, and its first scheme."""

    def call(*arguments, node=machine):
        made = json.loads(
            octopir("plan", *arguments, "--machine", node, "--json", env=rates).stdout
        )
        return made, next(iter(made["schemes"]), None)

    return call


def test_a_time_takes_the_nodes_whose_bandwidth_covers_it(plan):
    made, dpf = plan(*TERABYTE, "--target-ms", 100)
    # Half of 1 TB at 160 GB/s a node is 31.25 nodes, for each of two servers.
    assert (made["ranks"], made["nodes"], made["gpus"]) == (2 * 32 * 32, 2 * 32, 0)
    assert (dpf["ranks_per_server"], dpf["replicas"], dpf["batch"]) == (1024, 1, 1)
    assert made["projection"]
    assert plan(*TERABYTE, "--ranks", made["ranks"])[1]["seconds"]["evaluate"] <= 0.1
    assert plan(*TERABYTE, "--ranks", made["ranks"] - 64)[1]["seconds"]["evaluate"] > 0.1


@pytest.mark.parametrize(
    ("scheme", "nodes"), [("dpf", 35), pytest.param("inspire", 75, marks=pytest.mark.full)]
)
def test_the_plan_agrees_with_the_simulated_cluster(plan, root, scheme, nodes):
    question = ("1TiB", "--record-bytes", 256, "--scheme", scheme, "--target-ms", 100)
    _, sized = plan(*question, node=root / "inputs/simulated-node.json")
    assert sized["nodes_per_server"] == pytest.approx(nodes, rel=0.05)


def test_memory_decides_when_time_does_not(plan):
    made, dpf = plan(*TERABYTE, "--target-ms", 60_000)
    assert dpf["nodes_per_server"] == 5  # 1 TB in three quarters of 256 GiB is 4.85
    assert dpf["shard_bytes"] < dpf["rank_bytes"] < 8 << 30
    assert made["ranks"] == 2 * 5 * 32


def test_a_rate_is_met_by_batches(plan):
    _, dpf = plan(*TERABYTE, "--target-rate", 1000)
    # A core scans 128 GB/s for a full batch, so 1,000 TB a second take 7,813 cores.
    assert dpf["batch"] >= 64
    assert 7813 <= dpf["ranks"] / 2 < 8400
    assert dpf["lookups_per_second"] >= 1000

    _, prompt = plan(*TERABYTE, "--target-rate", 1000, "--target-ms", 60)
    assert prompt["seconds"]["evaluate"] + prompt["wait_seconds"] <= 0.06
    assert prompt["ranks"] > dpf["ranks"]


def test_gpus_are_counted_where_the_node_has_them(plan):
    made, dpf = plan("1TB", "--scheme", "dpf", "--target-ms", 10)
    assert dpf["device"] == "cuda"
    assert (made["ranks"], made["gpus"], made["nodes"]) == (2 * 28, 2 * 28, 2 * 7)  # 25 at 4 TB/s


def test_a_target_out_of_reach_is_explained(octopir, plan, rates, machine):
    made, _ = plan(*TERABYTE, "--target-ms", 0.5)
    assert (made["ranks"], made["winner"], made["schemes"]) == (None, None, [])
    said = octopir("plan", *TERABYTE, "--target-ms", 0.5, "--machine", machine, env=rates).stdout
    assert b"dpf cannot meet the target: its quickest pass" in said


def test_many_keys_cost_a_few_scans_until_a_download_is_cheaper(octopir, plan, rates, machine):
    shape = ("1GiB", "--scheme", "dpf", "--device", "cpu", "--ranks", 2)
    one, many = (plan(*shape, "--keys", keys)[1] for keys in (1, 256))
    assert 2 < many["seconds"]["evaluate"] / one["seconds"]["evaluate"] < 6
    assert many["reply_bytes"] == 2 * 576 * 4096
    small = ("1MiB", "--scheme", "dpf", "--keys", 256, "--machine", machine)
    assert b"Downloading everything is cheaper: " in octopir("plan", *small, env=rates).stdout


def test_a_database_file_gives_its_shape(octopir, plan, tmp_path):
    (tmp_path / "t.csv").write_text("k,v\n" + "".join(f"key{i},{i}\n" for i in range(500)))
    octopir("pack", "t.csv", "--key", "k", "-o", "db.h5")
    facts = json.loads(octopir("info", "db.h5", "--json").stdout)
    made, dpf = plan("db.h5", "--scheme", "auto", "--set", "scheme.servers=2", "--target-ms", 50)
    assert (made["records"], made["record_bytes"]) == (facts["blocks"], facts["block_bytes"])
    assert dpf["reply_bytes"] == facts["traffic"]["dpf"]["received_bytes"]
    assert made["ranks"] == 2


def test_the_deck_for_a_list_of_keys_moves_the_planned_bytes(octopir, plan, tmp_path):
    (tmp_path / "t.csv").write_text("k,v\n" + "".join(f"{i},{i:0200}\n" for i in range(9000)))
    octopir("pack", "t.csv", "--key", "k", "--layout", "paged", "-o", "db.h5")
    _, dpf = plan("db.h5", "--scheme", "dpf", "--keys", 50, "-o", "list.toml")
    octopir("run", "list.toml", "--set", "run.repeat=1", "-o", "list.h5")
    with h5py.File(tmp_path / "list.h5") as results:
        case = results["cases/0"]
        moved = case["query_bytes"][0], case["reply_bytes"][0]
    assert moved == (dpf["query_bytes"], dpf["reply_bytes"])


def test_bench_feeds_the_plan(octopir, plan, tmp_path):
    node = json.loads(octopir("bench", "read", "spectra", "--mebibytes", 1, "--json").stdout)
    (tmp_path / "new.json").write_text(json.dumps(node))
    assert plan(*TERABYTE, "--target-rate", 0.01, node="new.json")[0]["ranks"] > 2
    for added in "format", "format_version", "node":
        del node[added]
    (tmp_path / "old.json").write_text(json.dumps(node))
    assert plan(*TERABYTE, "--target-rate", 0.01, node="old.json")[0]["ranks"] > 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{", "", "does not describe a machine"),
        ('"format_version": 1', '"format_version": 2', "format_version"),
        ('"cores": 32', '"cores": 0', "node.cores"),
        ('"threads": 1', '"threads": 1.5', "threads must be a whole number"),
        ("16e9", '"fast"', "kernels[1].rate"),
    ],
)
def test_a_bad_machine_file_is_refused(octopir, machine, tmp_path, old, new, words):
    (tmp_path / "m.json").write_text(machine.read_text().replace(old, new, 1))
    message = octopir.refuses("plan", "1TB", "--machine", "m.json")
    assert "m.json" in message
    assert words in message


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--records 9", "a size such as 1TB"),
        ("missing.h5", "missing.h5: no such file"),
        ("1TB --records 9", "--records"),
        ("1TB --target-ms 0", "--target-ms"),
        ("1TB --target-rate nan", "--target-rate"),
        ("1TB --target-ms 9 --ranks 4", "--ranks"),
        ("1TB --device cuda", "needs --machine"),
        ("1TB --threads 4096", "--machine"),
        ("1TB --keys 8 -o list.toml", "needs a database file"),
        ("1TB --machine missing.json", "missing.json"),
    ],
)
def test_a_bad_question_is_refused(octopir, arguments, words):
    assert words in octopir.refuses("plan", *arguments.split())
