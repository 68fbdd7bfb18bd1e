"""`octopir run`: decks, sweeps, the results file, and what is refused."""

import json
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

DECK = """\
[database]
records = 100
record_bytes = 40

[scheme]
name = "chor"

[query]
indices = [0, 99, 17]
"""


@pytest.fixture
def deck(tmp_path):
    (tmp_path / "deck.toml").write_text(DECK)
    return "deck.toml"


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def records_of(case):
    return [bytes(record) for record in case["record"]]


def test_the_results_file_holds_what_it_promises(octopir, deck, tmp_path):
    octopir("synth", "-o", "db.h5", "--records", 100, "--record-bytes", 40)
    changes = sets(
        "query.batch=2", "run.repeat=3", "run.warmup=1", "run.threads=2", "run.device=cpu"
    )
    done = octopir("run", deck, *changes, "-o", "out.h5", ranks=5)
    with h5py.File(tmp_path / "db.h5") as database, h5py.File(tmp_path / "out.h5") as results:
        assert results.attrs["format"] == "octopir-results"
        assert results.attrs["format_version"] == 1
        assert {"version", "commit", "deck", "hosts", "processor"} <= set(results.attrs)
        case = results["cases/0"]
        expected = {"status": "ok", "scheme": "chor", "security": "unconditional", "records": 100}
        expected |= {"record_bytes": 40, "database_bytes": 4000, "batch": 2, "hint_bytes": 0}
        expected |= {"ranks": 5, "nodes": 1, "threads": 2, "gpus": 0, "device": "cpu"}
        expected |= {"servers": 2, "ranks_per_server": 2, "took_turns": False}
        assert {name: case.attrs[name] for name in expected} == expected
        assert json.loads(case.attrs["parameters"])["servers"] == 2
        assert list(case["index"]) == [0, 99, 17]
        assert list(case["verified"]) == [True] * 3
        assert records_of(case) == [database["payload"][i].tobytes() for i in (0, 99, 17)]
        assert list(case["query_bytes"]) == [2 * 13] * 3
        assert list(case["reply_bytes"]) == [2 * 40] * 3
        assert case["suspects"].shape == (0,)
        shapes = {"answer": (6,), "query": (6,), "decode": (6,), "setup": (5,)}
        shapes |= dict.fromkeys(["broadcast", "evaluate", "reduce"], (6, 5))
        for name, shape in shapes.items():
            assert case["seconds"][name].shape == shape
            assert case["seconds"][name].attrs["units"] == "seconds"
        assert np.all(case["seconds/answer"][:] >= case["seconds/evaluate"][:].max(axis=1))
        assert np.all(case["peak_bytes"][:] > 2**20)
    subprocess.run(["h5dump", tmp_path / "out.h5"], check=True, capture_output=True)
    table = done.stdout.decode()
    assert table.count("verified against the database") == 3
    assert table.count("Results are in out.h5") == 1


def test_a_sweep_varies_its_last_key_fastest_and_options_go_to_who_has_them(octopir, tmp_path):
    (tmp_path / "sweep.toml").write_text(
        "database.record_bytes = 8\nscheme.servers = 3\n[sweep]\n"
        '"scheme.name" = ["chor", "dpf"]\n"database.records_per_rank" = [5, 6]\n'
    )
    octopir("run", "sweep.toml", "-o", "all.h5", ranks=2)
    octopir("run", "sweep.toml", "--case", 2, "-o", "one.h5")
    with h5py.File(tmp_path / "all.h5") as every, h5py.File(tmp_path / "one.h5") as one:
        names = "scheme", "records", "servers", "took_turns"
        assert [[case.attrs[name] for name in names] for case in every["cases"].values()] == [
            ["chor", 10, 3, True],
            ["chor", 12, 3, True],
            ["dpf", 10, 2, False],
            ["dpf", 12, 2, False],
        ]
        assert list(one["cases"]) == ["2"]


def test_the_saved_deck_runs_the_same_cases(octopir, deck, tmp_path):
    octopir("run", deck, *sets("database.records=200", "query.indices=[150]"), "-o", "a.h5")
    with h5py.File(tmp_path / "a.h5") as first:
        (tmp_path / "again.toml").write_text(first.attrs["deck"])
        octopir("run", "again.toml", "-o", "b.h5")
        with h5py.File(tmp_path / "b.h5") as second:
            assert records_of(first["cases/0"]) == records_of(second["cases/0"])
            assert list(second["cases/0/index"]) == [150]


def test_a_dry_run_predicts_the_bytes_of_every_scheme(octopir, root, tmp_path):
    for scheme in json.loads(octopir("schemes", "--json").stdout):
        small = root / "tests/conformance" / f"{scheme['name']}.toml"
        (tmp_path / "plain.toml").write_text(f"scheme.name = '{scheme['name']}'")
        arguments = [small if small.exists() else "plain.toml", "--case", 0]
        arguments += sets("database.records=9", "database.record_bytes=20")
        plan = json.loads(octopir("run", *arguments, "--dry-run", "--json").stdout)["cases"][0]
        octopir("run", *arguments, "-o", "out.h5", "--force")
        with h5py.File(tmp_path / "out.h5") as results:
            for name in "query_bytes", "reply_bytes":
                assert results["cases/0"][name][0] == plan[name], scheme["name"]


def test_a_dry_run_allocates_and_writes_nothing(octopir, deck, tmp_path):
    done = octopir("run", deck, *sets("database.records=1000000000000"), "--dry-run")
    assert b"36.4 TiB" in done.stdout
    assert [file.name for file in tmp_path.iterdir()] == [deck]


def test_every_shipped_deck_passes_its_checks(octopir, root):
    decks = [deck for deck in (root / "inputs").rglob("*.toml") if "path =" not in deck.read_text()]
    assert len(decks) > 20
    for deck in decks:
        octopir("run", deck, "--dry-run")


def test_a_raw_input_is_packed_and_its_path_starts_at_the_deck(octopir, tmp_path):
    (tmp_path / "a b").mkdir()
    (tmp_path / "a b/lines.txt").write_bytes(b"\0one\0\n\nthree\n")
    (tmp_path / "a b/d.toml").write_text(
        "database.path = 'lines.txt'\nscheme.name = 'dpf'\nquery.indices = [0, 1, 2]"
    )
    octopir("run", "a b/d.toml", ranks=3)
    with h5py.File(tmp_path / "d-results.h5") as results:
        assert records_of(results["cases/0"]) == [b"\0one\0", b"", b"three"]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a b", "d-results.h5"]


def test_results_are_replaced_only_with_force_and_only_by_results(octopir, deck, tmp_path):
    octopir("run", deck)
    octopir("run", deck)
    assert (tmp_path / "deck-results-2.h5").exists()
    old = tmp_path / "old.h5"
    old.write_bytes(b"precious")
    assert "--force" in octopir.refuses("run", deck, "-o", old)
    octopir.refuses("run", deck, "-o", old, "--force", *sets("query.indices=[100]"))
    octopir.refuses(
        "run", deck, "-o", old, "--force", *sets("database.records=1000000000000"), status=4
    )
    assert old.read_bytes() == b"precious"
    assert "input" in octopir.refuses("run", deck, "-o", deck, "--force")
    octopir("run", deck, "-o", old, "--force")
    assert h5py.is_hdf5(old)


def test_a_case_that_fails_is_saved_and_the_others_run(octopir, deck, tmp_path):
    octopir("run", deck, *sets("sweep.faults.lying=[[1], []]"), "-o", "out.h5", status=3, ranks=2)
    with h5py.File(tmp_path / "out.h5") as results:
        assert "differs from the database" in results["cases/0"].attrs["status"]
        assert not any(results["cases/0/verified"])
        assert results["cases/1"].attrs["status"] == "ok"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("99", "100", ["deck.toml:9", "index 100", "0 to 99"]),
        ("99", "-1", ["deck.toml:9", "-1"]),
        ("record_bytes", "record_byte", ["deck.toml:3", "did you mean 'database.record_bytes'"]),
        ("[query]", "[qeury]", ["deck.toml:9", "did you mean 'query.indices'"]),
        ("records = 100", 'records = "100"', ["deck.toml:2", "integer"]),
        ("records = 100", "records = 1e-2", ["deck.toml:2", "integer"]),
        ("records = 100", "records = 0", ["deck.toml:2", "from 1"]),
        ("records = 100", "records = ", ["deck.toml:2"]),
        ("records = 100", "", ["needs a path"]),
        ("records = 100", "path = 'no.h5'", ["deck.toml:2", "no.h5", "No such file"]),
        ("chor", "chore", ["deck.toml:6", "chor, goldberg, dpf"]),
        ('name = "chor"', "", ["scheme.name is missing"]),
        ('"chor"', '"chor"\narity = 8', ["deck.toml:7", "not an option of chor"]),
        ('"chor"', '"dj-hybrid"\nmodulus_bits = 1024', ["80 bits", "insecure = true"]),
        ("indices = [0, 99, 17]", "keys = ['a']", ["deck.toml:9", "no keys"]),
        ("17]", "17]\nrandom = 2", ["only one of"]),
        ("17]", "17]\n[sweep]\n'query.batch' = [1, 0]", ["deck.toml:11", "1 to 4096"]),
    ],
)
def test_a_bad_deck_is_refused_before_anything_runs(octopir, tmp_path, old, new, said):
    (tmp_path / "deck.toml").write_text(DECK.replace(old, new))
    message = octopir.refuses("run", "deck.toml")
    assert [words for words in said if words not in message] == [], message
    assert [file.name for file in tmp_path.iterdir()] == ["deck.toml"]


def test_a_deck_as_windows_saves_it(octopir, tmp_path):
    (tmp_path / "bom.toml").write_bytes(DECK.replace("\n", "\r\n").encode("utf-8-sig"))
    octopir("run", "bom.toml")
    (tmp_path / "wide.toml").write_bytes(DECK.encode("utf-16"))
    assert "UTF-8" in octopir.refuses("run", "wide.toml")


@pytest.mark.parametrize(
    "arguments", [["none.toml"], ["deck.toml", "--sett"], ["deck.toml", "--set", "x"]]
)
def test_many_ranks_give_one_message(octopir, deck, arguments):
    octopir.refuses("run", *arguments, ranks=3)


def test_damage_that_one_rank_finds_ends_them_all(octopir, tmp_path):
    octopir("synth", "-o", "db.h5", "--records", 4, "--record-bytes", 2**20)
    with h5py.File(tmp_path / "db.h5") as database:
        last = database["payload"].id.get_offset() + 4 * 2**20 - 1
    with (tmp_path / "db.h5").open("r+b") as file:
        file.seek(last)
        flipped = file.read(1)[0] ^ 1
        file.seek(last)
        file.write(bytes([flipped]))
    (tmp_path / "d.toml").write_text("database.path='db.h5'\nscheme.name='chor'\nquery.indices=[0]")
    assert "fail their checksum" in octopir.refuses("run", "d.toml", ranks=4)


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE"])
def test_a_launcher_of_another_mpi_is_noticed(octopir, deck, variable):
    assert "started 3 tasks" in octopir.refuses("run", deck, env={variable: "3"}, status=4)


def test_memory_follows_the_shard(octopir, deck, tmp_path):
    shape = sets("database.records=8192", "database.record_bytes=32768", "scheme.name=dpf")
    octopir("run", deck, *shape, "-o", "out.h5", ranks=4)
    with h5py.File(tmp_path / "out.h5") as results:
        peaks = results["cases/0/peak_bytes"][:] / 2**20
    assert min(peaks) > 128
    assert octopir.sanitized or max(peaks) < 128 * 1.1 + 128


def test_results_name_only_instructions_that_the_processor_has(octopir, deck, tmp_path):
    octopir("run", deck, "-o", "out.h5")
    with h5py.File(tmp_path / "out.h5") as results:
        isa = results["cases/0"].attrs["isa"]
    flags = Path("/proc/cpuinfo").read_text().split()
    assert isa.startswith("avx512") == ("avx512bw" in flags)
    assert (isa == "portable") == ("avx2" not in flags)
