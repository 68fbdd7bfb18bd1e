"""The processes that a launcher has started."""

import re
from pathlib import Path

import pytest

keeps_the_status = pytest.mark.mpi("openmpi", "its mpirun exits as the first rank to fail does")


def ranks_under(pid):
    """Their process numbers, by rank. MPICH's are the children of a proxy."""
    found = {}
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            environment = Path(f"/proc/{child}/environ").read_bytes()
            rank = re.search(rb"(?:^|\0)(?:OMPI_COMM_WORLD|PMI)_RANK=(\d+)", environment)
            found |= {int(rank[1]): child} if rank else ranks_under(child)
    return found
