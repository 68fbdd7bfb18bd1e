"""Times 2,000 verified lookups in a file of each layout, beside those in a synthetic database.

usage: python3 tests/speed/verify.py OCTOPIR
"""

import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RECORDS, RECORD_BYTES = 16384, 256
DECK = 'scheme.name = "dpf"\nquery = {random = 2000, batch = 64}\nrun.threads = 1\n'


def processor_seconds(*command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(octopir, folder):
    lines = folder / "lines.txt"
    draw = random.Random(1).randbytes
    lines.write_text("".join(draw(RECORD_BYTES // 2).hex() + "\n" for _ in range(RECORDS)))
    databases = {"synthetic": f"{{records = {RECORDS}, record_bytes = {RECORD_BYTES}}}"}
    for layout, how in {
        "fixed": ("synth", "--records", RECORDS, "--record-bytes", RECORD_BYTES),
        "packed": ("pack", lines, "--format", "lines"),
        "keyed": ("pack", lines, "--format", "lines", "--key", 1),
    }.items():
        processor_seconds(octopir, *how, "-o", folder / f"{layout}.h5")
        databases[layout] = f'{{path = "{layout}.h5"}}'

    seconds = {name: [] for name in databases}
    for _ in range(3):
        for name, database in databases.items():
            (folder / "d.toml").write_text(f"database = {database}\n{DECK}")
            run = octopir, "run", folder / "d.toml", "-o", folder / "r.h5", "--force"
            seconds[name].append(processor_seconds(*run))
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name:10} {median:.2f} s, {median / medians['synthetic']:.2f} x synthetic")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
