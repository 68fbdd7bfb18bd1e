"""The include rules of docs/architecture.md."""

import re
from pathlib import Path

import pytest

# A folder may include itself and the folders of earlier rows.
LAYERS = [
    ["kernels"],
    ["base"],
    ["config"],
    ["schemes", "layout"],
    ["protocol"],
    ["client"],
    ["store", "mpi", "net"],
    ["pack", "engine"],
    ["serve", "study"],
    ["model", "results", "simulation"],
    ["cli"],
]
HEIGHT = {folder: height for height, row in enumerate(LAYERS) for folder in row}

# Headers that only some folders may reach, even through another header.
CONFINED = {
    r"mpi\.h": {"mpi", "simulation"},
    r"nccl\.h": {"engine"},
    r"hdf5(_hl)?\.h|H5\w+\.h": {"store", "pack", "results"},
    r"curl/.*|microhttpd\.h": {"net"},
    r"CLI/.*": {"cli"},
}
# The session, and all that it stands on, neither reads nor writes nor prints.
SILENT = {"layout", "protocol", "client"}
INPUT_AND_OUTPUT = r"base/(file|log|cache)\.hpp|unistd\.h|cstdio|[if]o?stream|omp\.h"
FOREIGN_TO_KERNELS = r"(fmt|openssl|NTL|nlohmann|toml\+\+)/.*|gmp(xx)?\.h"


def includes_in(root):
    """Each source file, named as it would be included, with the names that it includes."""
    found = {}
    for top, base in (root / "src", root / "src"), (root / "kernels", root):
        for file in top.rglob("*"):
            if file.suffix in {".cpp", ".hpp", ".cu", ".cuh"}:
                names = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text(), re.M)
                found[str(file.relative_to(base))] = names
    return found


def reached(name, includes):
    seen, pending = set(), [name]
    while pending:
        new = set(includes.get(pending.pop(), ())) - seen
        seen |= new
        pending += new
    return seen


def violations(includes):
    for file, names in includes.items():
        folder = Path(file).parts[0]
        for name in names:
            other = Path(name).parts[0]
            upward = other in HEIGHT and other != folder and HEIGHT[other] >= HEIGHT[folder]
            foreign = folder == "kernels" and re.fullmatch(FOREIGN_TO_KERNELS, name)
            if upward or foreign or other == "..":
                yield f"{file} includes {name}"
        for name in reached(file, includes):
            for pattern, folders in CONFINED.items():
                if re.fullmatch(pattern, name) and folder not in folders:
                    yield f"{file} reaches {name}"
            silent = folder in SILENT and not file.startswith("protocol/message_file.")
            if silent and re.fullmatch(INPUT_AND_OUTPUT, name):
                yield f"{file} reaches {name}"


def test_the_sources_keep_the_rules(root):
    includes = includes_in(root)
    assert "base/error.hpp" in includes["base/error.cpp"]
    assert {Path(file).parts[0] for file in includes} <= set(HEIGHT), "add the folder to LAYERS"
    assert list(violations(includes)) == []


@pytest.mark.parametrize(
    "includes",
    [
        {"base/a.cpp": ["engine/b.hpp"]},
        {"client/a.cpp": ["store/b.hpp"]},
        {"client/a.cpp": ["base/log.hpp"]},
        {"schemes/a.cpp": ["layout/b.hpp"]},
        {"schemes/a.cpp": ["../cli/b.hpp"]},
        {"kernels/a.cpp": ["gmp.h"]},
        {"engine/a.cpp": ["hdf5.h"]},
        {"cli/a.cpp": ["mpi/b.hpp"], "mpi/b.hpp": ["mpi.h"]},
    ],
)
def test_each_kind_of_breach_is_seen(includes):
    assert len(list(violations(includes))) == 1


def test_the_isolation_test_overhears_every_mpi_call_that_moves_data(root):
    def calls(*files):
        return {call for file in files for call in re.findall(r"\bMPI_(\w+)\(", file.read_text())}

    setting_up = r"Init_thread|Initialized|Finalize|Abort|Barrier|Test|(Comm|Get|Query)_\w+"
    used = calls(*(root / "src").rglob("*.cpp"))
    moving = {call for call in used if not re.fullmatch(setting_up, call)}
    # What is sent is heard where it arrives, and the one all-reduce carries a rank's number.
    assert moving - {"Isend", "Iallreduce", "Allreduce"} == calls(root / "tests/mpi/isolation.cpp")
