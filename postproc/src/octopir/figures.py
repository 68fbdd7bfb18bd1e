"""One look for every figure: sized for a paper, and legible in grey or to the colour-blind.

>>> @styled()
... def plot(sizes, seconds):
...     figure, (axes,) = new_figure()
...     axes.plot(sizes, seconds, label="chor", **scheme_look("chor"))
...     log_axis(axes.xaxis, "Database", "bytes")
...     log_axis(axes.yaxis, "Answer time", "seconds")
...     add_legend(figure)
...     return figure
"""

import io
import math
import os
import textwrap
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from octopir import units
from octopir.files import write_file

WIDTH_INCHES = 7.0
"""Of the text of a two-column paper."""
LETTER_INCHES = 0.062
"""Of an average letter in a label."""
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f3c8d")
MARKERS = "osD^vP<>X"
GREY = "#555555"
"""For bounds, ideals and other references."""

# The schemes that are most often compared have the colours that are the easiest to tell apart.
SCHEMES = {
    "chor": (COLOURS[0], "o"),
    "dpf": (COLOURS[1], "s"),
    "goldberg": (COLOURS[2], "D"),
    "simplepir": (COLOURS[3], "^"),
    "inspire": (COLOURS[4], "v"),
    "xpir": ("#aa4499", "H"),
    "dj-tree": (COLOURS[5], "P"),
    "dj-hybrid": (COLOURS[6], "X"),
    "ko": ("#8c510a", "<"),
    "bgn": ("#999933", ">"),
    "gentry-ramzan": ("#882255", "p"),
    "ntru": ("#332288", "*"),
    "aguilar-gaborit": ("#115544", "d"),
    "trivial": ("#000000", "h"),
}
_DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)), (0, (5, 1, 1, 1)))
_FILLS = ("full", "left", "right", "bottom", "top")

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
    "grid.linewidth": 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.04,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "octopir",  # the same figure gives the same file
    "text.parse_math": False,  # a $ in a user's label is a $
    "text.usetex": False,
}

Unit = Literal["bytes", "seconds", "bytes/s", "bits/s", "number", "factor"]
_TEXT: dict[Unit, Callable[[float, bool], str]] = {
    "bytes": units.human_bytes,
    "seconds": units.human_seconds,
    "bytes/s": units.human_rate,
    "bits/s": units.human_bit_rate,
    "number": lambda value, _: f"{value:,.10g}",
    "factor": lambda value, _: f"{value:,.0f}" if value >= 1 else f"1/{1 / value:,.0f}",
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw within this, as `with styled():` or `@styled()`. It changes no global setting."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(
    columns: int = 1, rows: int = 1, *, height: float = 2.6, width: float = WIDTH_INCHES
) -> tuple[Figure, list[Axes]]:
    """A grid of panels, listed row by row. `height` is that of a row, in inches."""
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def look(series: int) -> dict[str, Any]:
    """The colour and marker of a series. No two of the first 63 have both alike."""
    return {"color": COLOURS[series % len(COLOURS)], "marker": MARKERS[series % len(MARKERS)]}


def scheme_look(scheme: str, variant: int = 0) -> dict[str, Any]:
    """A scheme's colour and marker, which are the same in every figure. Its variants in one figure
    differ in their dashes and in the part of the marker that is filled; the first 20 all do."""
    spare = COLOURS[zlib.crc32(units.printable(scheme).encode()) % len(COLOURS)], "H"
    colour, marker = SCHEMES.get(scheme, spare)
    dashes, fill = _DASHES[variant % len(_DASHES)], _FILLS[variant % len(_FILLS)]
    return {
        "color": colour,
        "marker": marker,
        "linestyle": dashes,
        "fillstyle": fill,
        "markerfacecoloralt": "white",
    }


def sample(**style: Any) -> Line2D:  # noqa: ANN401
    """A line that is only for a legend."""
    return Line2D([], [], **style)


def _round_values(low: float, high: float, base: int) -> Iterator[list[float]]:
    """Choices of ticks from `low` to `high`, each sparser than the last."""
    powers = range(math.floor(math.log(low, base)), math.ceil(math.log(high, base)) + 1)
    between: list[tuple[float, ...]] = [(1, 1.5, 2, 3, 5, 7), (1, 2, 5)] if base == 10 else []
    strides = (1, 2, 3, 6, 12) if base == 10 else (1, 2, 4, 5, 10, 20)
    for steps, stride in [*((steps, 1) for steps in between), *(((1,), n) for n in strides)]:
        values = (s * float(base) ** p for p in powers if p % stride == 0 for s in steps)
        yield [value for value in values if low <= value <= high]


def _log_ticks(axis: Axis, low: float, high: float, unit: Unit) -> list[float]:
    """The most round values that the axis has room to label."""
    axes: Any = axis.axes
    across = isinstance(axis, XAxis)
    inches = (axes.bbox.width if across else axes.bbox.height) / axes.figure.dpi
    for ticks in _round_values(low, high, 2 if unit in ("bytes", "factor") else 10):
        letters = max((len(_TEXT[unit](tick, True)) for tick in ticks), default=0)
        needed = (letters + 1) * LETTER_INCHES if across else 0.2
        if all(inches * math.log(b / a, high / low) >= needed for a, b in pairwise(ticks)):
            break
    return ticks


def log_axis(axis: Axis, label: str, unit: Unit) -> None:
    """Makes an axis logarithmic, with ticks such as "1 GiB" or "10 ms". Call it after plotting."""
    axes: Any = axis.axes
    name = "x" if isinstance(axis, XAxis) else "y"
    axes.set(**{f"{name}scale": "log", f"{name}label": label})
    low, high = sorted(axis.get_view_interval())
    if high < 4 * low:  # room for two ticks
        middle = math.sqrt(low * high)
        low, high = middle / 2.05, middle * 2.05
        axes.set(**{f"{name}lim": (low, high)})
    axis.set_major_locator(FixedLocator(_log_ticks(axis, low, high, unit)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: _TEXT[unit](value, True)))


def labelled(figure: Figure) -> dict[str, Artist]:
    """What has a label in any panel, with each label once."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    return entries


def _most_columns(widths: Sequence[float], room: float) -> int:
    for rows in range(1, len(widths)):
        columns = np.array_split(widths, -(-len(widths) // rows))  # as a legend fills them
        if sum(column.max() for column in columns) <= room:
            return len(columns)
    return 1


def add_legend(
    figure: Figure, entries: Mapping[str, Artist] | None = None, notes: Sequence[str] = ()
) -> None:
    """One legend under all the panels, in as many columns as fit: of `entries`, or else of all that
    is labelled. The notes go under it, so that they stay with the figure wherever it goes."""
    entries = labelled(figure) if entries is None else entries
    widths = [0.55 + LETTER_INCHES * len(label) for label in entries]
    room = figure.get_figwidth()
    columns = _most_columns(widths, room)
    legend = figure.legend(
        list(entries.values()),
        list(entries),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=0.2,
        ncols=columns,
    )
    if notes:
        letters = int(room / LETTER_INCHES * 8 / 6.5)
        text = "\n".join(textwrap.fill(units.printable(note), letters) for note in notes)
        place: dict[str, Any] = {
            "xy": (0.5, 0),
            "xycoords": legend,
            "xytext": (0, -2),
            "textcoords": "offset points",
        }
        style: dict[str, Any] = {
            "ha": "center",
            "va": "top",
            "multialignment": "left",
            "fontsize": 7,
        }
        figure.add_artist(Annotation(text, **place, **style, color=GREY, annotation_clip=False))


@styled()
def render(figure: Figure, kind: str) -> bytes:
    """The figure as "svg", "pdf" or "png", with no date in it."""
    undated: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    image = io.BytesIO()
    figure.savefig(image, format=kind, metadata=undated.get(kind))
    return image.getvalue()


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Writes the figure in the format that the name's suffix gives."""
    write_file(path, render(figure, Path(path).suffix[1:]))
