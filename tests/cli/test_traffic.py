"""The messages between ranks, as Open MPI's own monitoring counts them."""

from collections import Counter
from statistics import median

import pytest

DECK = """
database = {records = 16384, record_bytes = 256}
query.random = 1
"""


def traffic_of_a_pass(octopir, scheme, batch, ranks=4):
    """All the messages, and each rank's bytes in and out.

    The difference between runs of one pass and of three leaves out starting and ending.
    """
    (octopir.directory / "d.toml").write_text(DECK)
    messages, moved = 0, Counter()
    for repeat, weight in (1, -0.5), (3, 0.5):
        name = octopir.directory / f"{ranks}-{batch}-{repeat}"
        monitored = {
            "OMPI_MCA_pml": "ob1,monitoring",
            "OMPI_MCA_pml_monitoring_enable": "1",
            "OMPI_MCA_pml_monitoring_enable_output": "3",
            "OMPI_MCA_pml_monitoring_filename": str(name),
            "OCTOPIR_CACHE_MIB": "0",  # so that both runs make the set-up
        }
        sets = f"scheme.name={scheme}", f"query.random={batch}", f"query.batch={batch}"
        sets += f"run.repeat={repeat}", "run.baseline=true"
        options = (f"--set={one}" for one in sets)
        octopir("run", "d.toml", *options, "-o", f"{name}.h5", ranks=ranks, env=monitored)
        reports = list(octopir.directory.glob(f"{name.name}.*.prof"))
        if not reports:
            pytest.skip("this MPI has no monitoring")
        for line in (line for report in reports for line in report.read_text().splitlines()):
            if line.startswith(("E\t", "I\t")):
                _, sender, receiver, size, count = line.split("\t")[:5]
                messages += weight * int(count.split()[0])
                for rank in sender, receiver:
                    moved[rank] += weight * int(size.split()[0])
    return messages, list(moved.values())


@pytest.mark.parametrize("scheme", ["dpf", pytest.param("inspire", marks=pytest.mark.full)])
def test_a_batch_takes_few_more_messages_than_one_query(octopir, scheme):
    one, many = (traffic_of_a_pass(octopir, scheme, batch)[0] for batch in (1, 64))
    print(f"{scheme}: {one} messages for one query, and {many} for 64")
    assert 0 < many <= 2 * one


@pytest.mark.full
def test_a_rank_moves_less_among_more_ranks(octopir):
    few, many = (median(traffic_of_a_pass(octopir, "inspire", 8, n)[1]) for n in (4, 16))
    print(f"inspire: the median rank of 4 moves {few} bytes, and of 16, {many}")
    assert 0 < many <= 0.7 * few
