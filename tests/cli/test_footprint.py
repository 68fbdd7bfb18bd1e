"""The dry run's peak of memory, and the refusal of a case that would not fit."""

import json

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
