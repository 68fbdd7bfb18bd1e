"""Streaming from the page cache: this program beside another build, on free and on busy cores.

    python3 tests/speed/streaming.py OTHER_OCTOPIR [--mebibytes N] [--rounds N] [--memory SIZE]

The two take turns at `chor` queries, with OpenMP's default waiting. On busy cores, one spinning
process for each core competes with them. It exits 1 if this program has less than 0.7 of the
other's speed on free cores. It takes the program from OCTOPIR.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import h5py

PROGRAM = os.environ.get("OCTOPIR", str(Path(__file__).parents[2] / "build/release/bin/octopir"))
LEAST_SHARE = 0.7
RECORD_BYTES = 32768


def seconds_of_passes(program: str, deck: Path) -> list[float]:
    results = deck.with_suffix(".h5")
    results.unlink(missing_ok=True)
    environment = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    command = [program, "run", str(deck), "-o", str(results)]
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    with h5py.File(results) as file:
        return list(file["cases/0/seconds/answer"])


@contextlib.contextmanager
def spinning(count: int) -> Iterator[None]:
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other")
    parser.add_argument("--mebibytes", type=int, default=1024)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory", default="128 MiB")
    arguments = parser.parse_args()
    size = arguments.mebibytes << 20

    shares = []
    with tempfile.TemporaryDirectory() as directory:
        shape = ["--records", str(size // RECORD_BYTES), "--record-bytes", str(RECORD_BYTES)]
        synth = [PROGRAM, "synth", "-o", f"{directory}/db.h5", *shape]
        subprocess.run(synth, stdout=subprocess.DEVNULL, check=True)
        deck = Path(directory, "deck.toml")
        deck.write_text(
            "database.path = 'db.h5'\nscheme.name = 'chor'\n"
            f"run = {{device = 'cpu', memory_bytes = '{arguments.memory}', repeat = 3}}"
        )
        print("cores    other GB/s   this GB/s   ratio")
        for cores, rivals in ("free", 0), ("busy", len(os.sched_getaffinity(0))):
            passes: tuple[list[float], list[float]] = [], []
            with spinning(rivals):
                for _ in range(arguments.rounds):
                    for program, seconds in zip((arguments.other, PROGRAM), passes, strict=True):
                        seconds.extend(seconds_of_passes(program, deck))
            other, this = (size / statistics.median(seconds) / 1e9 for seconds in passes)
            print(f"{cores:8} {other:10.2f} {this:11.2f} {this / other:7.2f}", flush=True)
            shares.append(this / other)
    return int(shares[0] < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
