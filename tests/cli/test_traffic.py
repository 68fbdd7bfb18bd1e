"""The messages between ranks, as Open MPI's own monitoring counts them."""

import pytest

DECK = """
database = {records = 16384, record_bytes = 256}
query.random = 1
"""


def messages_of_a_pass(octopir, scheme, batch):
    """The difference between runs of one pass and of three leaves out starting and ending."""
    counts = []
    for repeat in 1, 3:
        name = octopir.directory / f"{batch}-{repeat}"
        monitored = {
            "OMPI_MCA_pml": "ob1,monitoring",
            "OMPI_MCA_pml_monitoring_enable": "1",
            "OMPI_MCA_pml_monitoring_enable_output": "3",
            "OMPI_MCA_pml_monitoring_filename": str(name),
        }
        sets = f"scheme.name={scheme}", f"query.random={batch}", f"query.batch={batch}"
        sets += f"run.repeat={repeat}", "run.baseline=true"
        options = (f"--set={one}" for one in sets)
        octopir("run", "d.toml", *options, "-o", f"{name}.h5", ranks=4, env=monitored)
        reports = list(octopir.directory.glob(f"{name.name}.*.prof"))
        if not reports:
            pytest.skip("this MPI has no monitoring")
        lines = [line.split("\t") for report in reports for line in report.read_text().splitlines()]
        counts.append(sum(int(line[4].split()[0]) for line in lines if line[0] in ("E", "I")))
    return (counts[1] - counts[0]) / 2


@pytest.mark.parametrize("scheme", ["dpf", pytest.param("inspire", marks=pytest.mark.full)])
def test_a_batch_takes_few_more_messages_than_one_query(octopir, tmp_path, scheme):
    (tmp_path / "d.toml").write_text(DECK)
    one, many = (messages_of_a_pass(octopir, scheme, batch) for batch in (1, 64))
    print(f"{scheme}: {one} messages for one query, and {many} for 64")
    assert 0 < many <= 2 * one
