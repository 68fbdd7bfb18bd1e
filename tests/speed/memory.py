"""The peak of memory that a dry run predicts, beside the one that a run measures.

    python3 tests/speed/memory.py [SCHEME...]

It exits 1 if a prediction is outside 0.9 to 1.35 of the measure. It takes the program from OCTOPIR.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py

PROGRAM = os.environ.get("OCTOPIR", Path(__file__).parents[2] / "build/release/bin/octopir")
MIB = 1 << 20

# The scheme, records, bytes of each, batch and ranks.
CASES = [
    ("trivial", 1 << 18, 256, 1, 1),
    ("chor", 1 << 20, 256, 64, 1),
    ("dpf", 1 << 20, 256, 1, 4),
    ("goldberg", 64, 1 << 21, 8, 1),
    ("simplepir", 1 << 20, 256, 1, 1),
    ("simplepir", 1 << 19, 256, 64, 2),
    ("inspire", 1 << 20, 256, 1, 1),
    ("inspire", 1 << 13, 1 << 15, 16, 2),
    ("xpir", 16, 1 << 22, 1, 1),
    ("xpir", 32, 1 << 20, 8, 2),
    ("dj-tree", 4096, 127, 1, 1),
    ("dj-hybrid", 4096, 255, 1, 1),
    ("dj-hybrid", 1 << 15, 255, 2, 2),
    ("ko", 1 << 15, 32, 1, 1),
    ("gentry-ramzan", 512, 32, 1, 1),
    ("bgn", 512, 32, 1, 1),
    ("aguilar-gaborit", 12, 3_000_000, 1, 1),
    ("aguilar-gaborit", 1 << 12, 1 << 12, 2, 2),
    ("ntru", 1 << 12, 1023, 1, 1),
    ("ntru", 1 << 14, 255, 2, 2),
]


def peaks(directory, scheme, records, record_bytes, batch, ranks):
    """Predicted and measured."""
    deck, results = Path(directory, "deck.toml"), Path(directory, "results.h5")
    deck.write_text(
        f"database = {{records = {records}, record_bytes = {record_bytes}}}\n"
        f"scheme = {{name = '{scheme}', insecure = true}}\n"
        f"query = {{random = {batch}, batch = {batch}}}\n"
        "run = {threads = 1, device = 'cpu'}\n"
    )
    options = {"env": os.environ | {"OCTOPIR_CACHE": tempfile.mkdtemp(dir=directory)}}
    dry = [PROGRAM, "run", deck, "--dry-run", "--ranks", str(ranks), "--json"]
    (case,) = json.loads(subprocess.check_output(dry, **options))["cases"]
    mpirun = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]
    run = [*mpirun, PROGRAM, "run", deck, "-o", results, "--force"]
    subprocess.run(run, check=True, capture_output=True, **options)
    with h5py.File(results) as file:
        return case["peak_bytes"], int(file["cases/0/peak_bytes"][...].max())


def main():
    print("scheme           records  bytes each  batch  ranks  predicted  measured MiB  ratio")
    ratios = []
    for scheme, records, size, batch, ranks in CASES:
        if sys.argv[1:] and scheme not in sys.argv:
            continue
        with tempfile.TemporaryDirectory() as directory:
            predicted, measured = peaks(directory, scheme, records, size, batch, ranks)
        ratios.append(predicted / measured)
        print(
            f"{scheme:15} {records:8} {size:11} {batch:6} {ranks:6} {predicted / MIB:10.0f}"
            f" {measured / MIB:13.0f} {ratios[-1]:6.2f}",
            flush=True,
        )
    return not all(0.9 <= ratio <= 1.35 for ratio in ratios)


if __name__ == "__main__":
    sys.exit(main())
