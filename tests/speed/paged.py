"""The paged layout beside version 1: size, packing and updates.

    python3 tests/speed/paged.py [--directory DIR] [pack] [update]

`pack` packs 0.2 and 2 million `SHA1:count` lines in both layouts.
`update` puts 1,000 keys into 1 GiB, which takes 5 GiB of disk. It takes the program from OCTOPIR.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

from pack import MIB, PROGRAM, grow

LIST = ["--format", "lines", "--key", "1", "--separator", ":"]
LAYOUTS = {"keyed": [*LIST, "--ignore-case"], "paged": [*LIST, "--key-type", "hex"]}


def run(*arguments):
    """Seconds on the clock and on the processor, the peak of memory, and what was printed."""
    os.sync()
    start = time.perf_counter()
    with subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        printed = child.stdout.read().decode()
        _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0, arguments
    seconds = time.perf_counter() - start
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, printed


def best(count, output, *arguments):
    def once():
        Path(output).unlink(missing_ok=True)
        return run(*arguments, "-o", output)

    return min(once() for _ in range(count))


def info(path):
    return json.loads(run("info", path, "--json")[3])


def pack():
    print("     keys  layout  file bytes/key  directory  seconds  CPU seconds  peak MiB")
    for written, keys in [(0, 200_000), (200_000, 2_000_000)]:
        grow(Path("list.txt"), written, keys)
        for layout, options in LAYOUTS.items():
            seconds, cpu, peak, _ = best(3, f"{layout}.h5", "pack", "list.txt", *options)
            shown = info(f"{layout}.h5")
            print(
                f"{keys:9,}  {layout:6} {shown['file_bytes'] / keys:15.1f}"
                f" {shown['directory_bytes']:10,} {seconds:8.2f} {cpu:12.2f} {peak / MIB:9.0f}"
            )


def update():
    def write_rows(path, count):
        with path.open("wb") as file:
            for _ in range(count // 1000):
                keys = draw.randbytes(8000).hex().encode()
                file.write(b"".join(keys[i : i + 16] + tail for i in range(0, 16000, 16)))

    draw, tail = random.Random(1), b"," + b"x" * 238 + b"\n"
    write_rows(Path("rows.csv"), 3_400_000)
    write_rows(Path("put.csv"), 1000)
    packing = best(
        1, "db.h5", "pack", "rows.csv", "--columns", "id,text", "--key", "id", "--layout", "paged"
    )
    putting = best(3, "new.h5", "update", "db.h5", "--put", "put.csv")
    shown = info("db.h5")
    print(
        f"3,400,000 rows of 256 bytes fill {3_400_000 * 256 / shown['payload_bytes']:.1%} of"
        f" {shown['payload_bytes'] / MIB:.0f} MiB, in blocks of {shown['block_bytes']:,} bytes,"
        f" with a directory of {shown['directory_bytes']:,}"
    )
    print("1,000 puts:", re.search(r"^pages +(.*)", putting[3], re.M)[1])
    for what, i in [("seconds", 0), ("CPU seconds", 1)]:
        ratio = putting[i] / packing[i]
        print(f"{what}: pack {packing[i]:.2f}, update {putting[i]:.2f}, ratio {ratio:.3f}")


def main():
    parts = {part.__name__: part for part in (pack, update)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--directory", help="for the files (default: the temporary one)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
        os.chdir(directory)
        for name in arguments.parts:
            parts[name]()


if __name__ == "__main__":
    main()
