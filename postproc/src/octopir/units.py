"""Numbers and users' words, as text for people."""

import math
import re
from collections.abc import Iterable, Sequence

_SIZE = re.compile(r"(.*?)\s*(?:([kmgtp])(i?))?b")


def printable(text: object) -> str:
    """The text with its control characters escaped, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def _scaled(value: float, step: int, units: Sequence[str], trim: bool) -> str:
    """The value to three digits, in the largest unit that fits. `trim` drops trailing zeros."""
    unit = 0
    while value >= step - 0.5 and unit + 1 < len(units):
        value /= step
        unit += 1
    decimals = 0 if value >= 99.95 or units[unit] == "B" else 1 if value >= 9.995 else 2
    digits = f"{value:,.{decimals}f}"
    if trim and decimals:
        digits = digits.rstrip("0").rstrip(".")
    return f"{digits} {units[unit]}"


def human_bytes(count: float, trim: bool = False) -> str:
    return _scaled(count, 1024, ("B", "KiB", "MiB", "GiB", "TiB", "PiB"), trim)


def human_seconds(seconds: float, trim: bool = False) -> str:
    return _scaled(seconds * 1e9, 1000, ("ns", "µs", "ms", "s"), trim)


def human_rate(bytes_per_second: float, trim: bool = False) -> str:
    return _scaled(bytes_per_second, 1000, ("B/s", "kB/s", "MB/s", "GB/s", "TB/s"), trim)


def human_bit_rate(bits_per_second: float, trim: bool = False) -> str:
    units = ("bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s")
    return _scaled(bits_per_second, 1000, units, trim)


def parse_number(value: object) -> float:
    """Of a number, a truth value, or a size such as "64 MiB" or "1TB". Anything else is NaN."""
    text, scale = str(value).strip().lower(), 1
    if size := _SIZE.fullmatch(text):
        text, prefix, binary = size.groups("")
        scale = (1024 if binary else 1000) ** " kmgtp".index(prefix)
    try:
        return scale * float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return math.nan


def listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
