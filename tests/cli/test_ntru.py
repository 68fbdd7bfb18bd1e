"""ntru through the program: its label, its limits, bundles, and the paper's method on ranks."""

import json

import h5py
import pytest

DECK = """
[database]
records = 40
record_bytes = 2

[scheme]
name = "ntru"
insecure = true

[query]
indices = [39, 0, 17]
batch = 3
"""


def cases_of(path):
    with h5py.File(path) as results:
        cases = [results["cases"][str(k)] for k in range(len(results["cases"]))]
        assert all(case["verified"][:].all() for case in cases)
        return [
            {
                **case.attrs,
                **json.loads(case.attrs["parameters"]),
                "query_bytes": case["query_bytes"][:].tolist(),
                "reply_bytes": case["reply_bytes"][:].tolist(),
                "fetched": [bytes(record) for record in case["record"]],
            }
            for case in cases
        ]


@pytest.fixture
def deck(octopir):
    (octopir.directory / "deck.toml").write_text(DECK)
    return "deck.toml"


def test_it_runs_only_when_told_that_it_is_insecure(octopir, deck):
    message = octopir.refuses("run", deck, "--set", "scheme.insecure=false")
    assert "overstretched" in message
    assert "ePrint 2021/999" in message
    assert b"ePrint 2021/999" in octopir("schemes").stdout

    octopir("run", deck, "-o", "out.h5")
    (case,) = cases_of(octopir.directory / "out.h5")
    assert "overstretched" in case["security"]


def test_every_variant_fetches_the_same_records_on_three_ranks(octopir):
    sweep = '[sweep]\n"scheme.method" = ["tuned", "paper"]\n"scheme.mode" = ["single", "bundled"]\n'
    (octopir.directory / "sweep.toml").write_text(DECK + sweep)
    octopir("run", "sweep.toml", "-o", "out.h5", ranks=3, env={"OMP_NUM_THREADS": "1"})
    cases = cases_of(octopir.directory / "out.h5")
    assert [case["reply_ciphertexts"] for case in cases] == [1, 1, 16, 16]
    assert all(case["fetched"] == cases[0]["fetched"] for case in cases)


def test_a_batch_longer_than_a_bundle_takes_a_second_query(octopir, deck):
    indices = [i % 40 for i in range(300)]
    batch = ("--set", f"query.indices={indices}", "--set", "query.batch=300")
    octopir("run", deck, "-o", "out.h5", "--set", "scheme.mode=bundled", *batch)
    (case,) = cases_of(octopir.directory / "out.h5")
    assert len(case["fetched"]) == 300
    assert case["slots"] == 256
    assert case["query_bytes"] == [640 * 1024] * 300  # each lookup reports the query that it shared


def test_a_line_of_a_real_file_comes_back(octopir):
    lines = [b"", b"\0\0", b"x" * 1500, "Doröz".encode()]
    (octopir.directory / "lines.txt").write_bytes(b"\n".join(lines) + b"\n")
    octopir("pack", "lines.txt", "-o", "lines.h5", "--format", "lines")
    options = ("--scheme", "ntru", "--set", "scheme.insecure=true")
    for index, line in enumerate(lines):
        assert octopir("get", "lines.h5", "--index", index, *options).stdout == line


@pytest.mark.parametrize(
    ("values", "limit"),
    [
        ("scheme.depth=3 scheme.mode=bundled database.records=257", "256 blocks"),
        ("scheme.method=paper database.record_bytes=3000000", "744 bytes"),
        (f"scheme.mode=bundled database.records={2**26}", "33,554,432 blocks"),
    ],
)
def test_a_shape_past_a_limit_is_refused_with_the_limit(octopir, deck, values, limit):
    options = [f"--set={value}" for value in values.split()]
    assert f"at most {limit}" in octopir.refuses("run", deck, *options)


def test_the_papers_message_sizes(octopir, root):
    octopir("run", root / "inputs/doroz-sunar-hammouri/table2.toml", "-o", "out.h5")
    cases = cases_of(octopir.directory / "out.h5")
    assert [round(case["query_bytes"][0] / 2**20, 3) for case in cases] == [0.625, 3.905, 32]
    assert [round(case["reply_bytes"][0] / 8 / 2**10) for case in cases] == [44, 154, 784]


def test_dais_moduli_fetch_the_same_records_in_messages_of_their_sizes(octopir, root):
    deck = (root / "inputs/dai-doroz-sunar/table1.toml").read_text(encoding="utf-8")
    both = deck.replace('moduli = "dai"', "") + '"scheme.moduli" = ["doroz", "dai"]\n'
    (octopir.directory / "both.toml").write_text(both, encoding="utf-8")
    octopir("run", "both.toml", "-o", "out.h5", "--set", "scheme.method=tuned")
    cases = cases_of(octopir.directory / "out.h5")
    assert all(case["fetched"] == cases[0]["fetched"] for case in cases)
    dai = [case for case in cases if case.get("moduli") == "dai"]
    assert all(case["security"].startswith("insecure") for case in dai)
    table = [(3, 4096, 168), (4, 8190, 264), (5, 16384, 528)]
    assert [(case["modulus_bits"], *case["query_bytes"], *case["reply_bytes"]) for case in dai] == [
        (bits, 2**depth * n * bits // 8, n * (bits - 24 * depth) // 8) for depth, n, bits in table
    ]


def test_a_lookup_with_dais_moduli_goes_through_messages(octopir):
    (octopir.directory / "lines.txt").write_text("one\ntwo\n")
    octopir("pack", "lines.txt", "-o", "lines.h5", "--format", "lines")
    options = ("--scheme", "ntru", "--set", "scheme.insecure=true", "--set", "scheme.moduli=dai")
    assert octopir("get", "lines.h5", "--index", 1, *options).stdout == b"two"
