"""Results files whose times are made up, so that the right figures are known."""

import hashlib

import h5py
import numpy as np
import pytest

MIB = 2**20
CASE = {
    **{"status": "ok", "scheme": "chor", "parameters": "{}", "security": "unconditional"},
    **{"record_bytes": 256, "database_bytes": 64 * MIB, "hint_bytes": 0, "batch": 1},
    **{"ranks": 1, "nodes": 1, "threads": 1, "gpus": 0, "servers": 1, "took_turns": False},
    **{"device": "cpu", "kernel": "plain"},
}


def add_case(group, answer=1.0, client=0.0, up=1000, down=24, right=True, **changes):
    """Three passes, whose median takes `answer`. The last rank is the slowest."""
    case = CASE | changes
    ranks = case["ranks"]
    shape = {"records": case["database_bytes"] // 256, "ranks_per_server": ranks // case["servers"]}
    group.attrs.update(shape | case)
    passes = answer * np.array([3, 1, 0.5])
    evaluate = np.outer(passes, np.linspace(0.8, 0.4, ranks)[::-1])
    datasets = {
        **{"verified": [right], "query_bytes": [up], "reply_bytes": [down]},
        **{"seconds/query": [client / 2] * 3, "seconds/decode": [client / 2] * 3},
        **{"seconds/answer": passes, "seconds/bound": [answer / 4], "seconds/evaluate": evaluate},
        "seconds/broadcast": np.outer(passes, [0.05] * ranks),
        "seconds/reduce": 0.95 * passes[:, None] - evaluate,
        **{"seconds/setup": np.arange(ranks) + 1.0, "peak_bytes": [MIB] * ranks},
    }
    for name, values in datasets.items():
        group[name] = values


def sealed(image):
    """With the checksum of docs/results.md."""
    return image + hashlib.sha256(image).digest() + (1).to_bytes(8, "little") + b"octopirR"


@pytest.fixture(name="made_up")
def made_up_files(tmp_path):
    """Writes a results file with a case for each dictionary of add_case's arguments."""

    def write(*cases, name="made-up.h5", **run):
        with h5py.File(tmp_path / name, "w") as file:
            file.attrs.update(format="octopir-results", format_version=1, version="1", commit="c")
            file.attrs.update({"deck": "", "hosts": "here", "processor": "abacus"} | run)
            for number, case in enumerate(cases):
                add_case(file.create_group(f"cases/{number}"), **case)
        (tmp_path / name).write_bytes(sealed((tmp_path / name).read_bytes()))
        return tmp_path / name

    return write


def curves(axes):
    return {line.get_label(): line.get_xydata().tolist() for line in axes.lines}
