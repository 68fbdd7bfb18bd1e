"""xpir on 64 records of 4 MiB and one thread: its time, its traffic and its memory.

    python3 tests/speed/xpir.py

The time is in plain reads of the 256 MiB of data, and both are the best of several. It exits 1 if a
figure is over its limit. It takes the program from OCTOPIR.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("OCTOPIR", str(ROOT / "build/release/bin/octopir"))
RECORDS = 64
RECORD_BYTES = 4 << 20
DATA_BYTES = RECORDS * RECORD_BYTES


def octopir(directory: str, *arguments: object) -> str:
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OCTOPIR_CACHE": directory}
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.check_output(command, cwd=directory, env=environment, text=True)


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        bench = octopir(directory, "bench", "read", "--mebibytes", DATA_BYTES >> 20, "--json")
        read_seconds = DATA_BYTES / json.loads(bench)["kernels"][0]["rate"]
        deck = ROOT / "inputs/speed/xpir.toml"
        one = ("--set", "query.batch=1", "--set", "query.random=1", "--set", "run.repeat=9")
        octopir(directory, "run", deck, *one, "-o", "xpir.h5")
        with h5py.File(Path(directory, "xpir.h5")) as file:
            case = file["cases/0"]
            seconds = min(case["seconds/answer"])
            traffic = case["query_bytes"][0] + case["reply_bytes"][0] + case.attrs["hint_bytes"]
            peak_bytes = max(case["peak_bytes"])

    print(f"an answer takes {1e3 * seconds:.1f} ms, and a read {1e3 * read_seconds:.1f} ms")
    figures = [
        ("answer, in reads of the data", seconds / read_seconds, 10),
        ("traffic past 8 KiB a record, in records", (traffic - 8192 * RECORDS) / RECORD_BYTES, 3.6),
        ("peak memory of client and server, in data", peak_bytes / DATA_BYTES, 4.5),
    ]
    for name, figure, limit in figures:
        print(f"{name:45}{figure:6.3f}   at most {limit}")
    return int(any(figure > limit for _, figure, limit in figures))


if __name__ == "__main__":
    sys.exit(main())
