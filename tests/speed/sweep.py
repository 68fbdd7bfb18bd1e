"""What a sweep of many tiny cases costs: wall time and bytes written, for 100 and for 1,000.

    python3 tests/speed/sweep.py [PROGRAM]... [--trials N]

The sizes, and the programs, take turns. Results go under the working directory.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COUNTS = (100, 1000)


def deck_of(cases: int) -> str:
    return (
        "database = {records = 16, record_bytes = 32}\nscheme.name = 'chor'\n"
        f"sweep.database.seed = {list(range(cases))}\n"
    )


def measure(program: Path, cases: int) -> tuple[float, int, int]:
    """Seconds, the bytes given to `write`, and the size of the results."""
    with tempfile.TemporaryDirectory(dir=".") as name:
        deck, results = Path(name, "deck.toml"), Path(name, "out.h5")
        deck.write_text(deck_of(cases))
        start = time.perf_counter()
        with subprocess.Popen(
            [program, "run", deck, "-o", results],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        ) as process:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its counters stay readable
            seconds = time.perf_counter() - start
            counters = Path(f"/proc/{process.pid}/io").read_text().split()
        if process.returncode != 0:
            raise SystemExit(f"{program} exited with {process.returncode}")
        return seconds, int(counters[counters.index("wchar:") + 1]), results.stat().st_size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = [ROOT / "build/release/bin/octopir"]
    parser.add_argument("programs", nargs="*", type=Path, default=default)
    parser.add_argument("--trials", type=int, default=5)
    options = parser.parse_args()
    trials: dict[tuple[Path, int], list[tuple[float, int, int]]] = {}
    for _ in range(options.trials):
        for program in options.programs:
            for cases in COUNTS:
                trials.setdefault((program, cases), []).append(measure(program, cases))
    for program in options.programs:
        print(f"{program}, medians of {options.trials}")
        rows = [
            [statistics.median(column) for column in zip(*trials[program, cases], strict=True)]
            for cases in COUNTS
        ]
        for cases, (seconds, written, size) in zip(COUNTS, rows, strict=True):
            print(
                f"  {cases:5} cases  {seconds:6.2f} s  {written / 2**20:7.1f} MiB written, "
                f"for a file of {size / 2**20:.1f} MiB"
            )
        few, many = rows
        print(f"  ratios: time {many[0] / few[0]:.1f}, bytes written {many[1] / few[1]:.1f}")


if __name__ == "__main__":
    main()
