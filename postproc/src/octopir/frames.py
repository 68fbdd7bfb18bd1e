"""Results files as pandas DataFrames, and as CSV. docs/analysis.md lists the columns."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from octopir._results import Case, Results, damaged, load
from octopir.files import write_file
from octopir.units import printable

Source = str | os.PathLike[str] | Results
Row = dict[str, Any]

PHASES = ("broadcast", "evaluate", "reduce")
"""Of an answer, on each rank."""

_DESCRIBING = (
    *("status", "scheme", "security", "records", "record_bytes", "database_bytes"),
    *("ranks", "nodes", "threads", "gpus", "servers", "ranks_per_server", "took_turns"),
    *("batch", "device", "kernel", "hint_bytes"),
)
_OPTIONAL: Row = {
    "key_bytes": 0,
    "blocks_per_query": 1,
    "streamed": False,
    "nccl": False,
    "isa": "",
}
_MARKS = ("oversubscribed", "setup_cached")
"""1 or 0, and NaN in files from before they were recorded."""
_MEASURED = (
    *("lookups", "verified", "passes", "query_bytes", "reply_bytes", "peak_bytes"),
    *("setup_seconds", "query_seconds", "answer_seconds", "decode_seconds"),
    *("answer_min_seconds", "answer_max_seconds", *(f"{phase}_seconds" for phase in PHASES)),
    *("imbalance", "queries_per_second", "throughput", "bound", "bound_fraction"),
)
_OF_THE_RUN = ("version", "commit", "processor", "hosts")
_OF_A_RANK = ("rank", "node", *(f"{p}_seconds" for p in PHASES), "setup_seconds", "peak_bytes")


def _measurements(case: Case) -> Row:
    data, size, batch = case.data, case.attributes["database_bytes"], case.attributes["batch"]
    answer, evaluate = data["seconds/answer"], data["seconds/evaluate"]
    lookups = data["verified"].size
    in_each_pass = np.resize(np.diff([*range(0, lookups, batch), lookups]), answer.size)
    slowest = np.arange(answer.size), evaluate.argmax(axis=1)
    read = data.get("seconds/bound", data.get("seconds/read", np.nan))
    return {
        "lookups": lookups,
        "verified": np.count_nonzero(data["verified"]),
        "passes": answer.size,
        "query_bytes": data["query_bytes"].mean(),
        "reply_bytes": data["reply_bytes"].mean(),
        "peak_bytes": data["peak_bytes"].max(),
        "setup_seconds": data["seconds/setup"].max(),
        **{f"{p}_seconds": np.median(data[f"seconds/{p}"]) for p in ("query", "answer", "decode")},
        "answer_min_seconds": answer.min(),
        "answer_max_seconds": answer.max(),
        **{f"{p}_seconds": np.median(data[f"seconds/{p}"][slowest]) for p in PHASES},
        "imbalance": np.median(evaluate.max(axis=1) / evaluate.mean(axis=1)),
        "queries_per_second": np.median(in_each_pass / answer),
        "throughput": size / np.median(answer),
        "bound": size / np.median(read),
        "bound_fraction": np.median(read) / np.median(answer),
    }


def _case_rows(results: Results, case: Case) -> Iterator[Row]:
    attributes = {**_OPTIONAL, **results.attributes, **case.attributes}
    row = {name: attributes[name] for name in (*_DESCRIBING, *_OPTIONAL, *_OF_THE_RUN)}
    row |= {name: float(attributes.get(name, np.nan)) for name in _MARKS}
    if case.measured:
        row |= {name: float(value) for name, value in _measurements(case).items()}
    for group in "parameters", "settings":
        for name, value in attributes.get(group, {}).items():
            row[f"{group}.{name}"] = str(value) if isinstance(value, list) else value
    yield row


def _rank_rows(_: Results, case: Case) -> Iterator[Row]:
    data = case.data
    for rank in range(case.attributes["ranks"] if case.measured else 0):
        yield {
            "rank": rank,
            "node": int(data["node"][rank]) if "node" in data else np.nan,
            **{f"{p}_seconds": np.median(data[f"seconds/{p}"][:, rank]) for p in PHASES},
            "setup_seconds": data["seconds/setup"][rank],
            "peak_bytes": int(data["peak_bytes"][rank]),
        }


def _frame(
    sources: Source | Iterable[Source],
    rows_of: Callable[[Results, Case], Iterator[Row]],
    columns: Iterable[str],
) -> pd.DataFrame:
    rows: list[Row] = []
    for source in [sources] if isinstance(sources, str | os.PathLike | Results) else sources:
        results = source if isinstance(source, Results) else load(source)
        try:
            with np.errstate(all="ignore"):
                rows += [
                    {"file": printable(results.path), "case": case.number, **row}
                    for case in results.cases
                    for row in rows_of(results, case)
                ]
        except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
            raise damaged(results.path, error) from error
    usual = ["file", "case", *columns]
    others = sorted({name for row in rows for name in row} - set(usual))
    return pd.DataFrame(rows, columns=usual + others)


def cases(sources: Source | Iterable[Source]) -> pd.DataFrame:
    """A row for each case of each file. What a failed case did not measure is NaN."""
    return _frame(
        sources, _case_rows, (*_DESCRIBING, *_OPTIONAL, *_MEASURED, *_OF_THE_RUN, *_MARKS)
    )


def ranks(sources: Source | Iterable[Source]) -> pd.DataFrame:
    """A row for each rank of each measured case. It joins `cases` on "file" and "case"."""
    return _frame(sources, _rank_rows, _OF_A_RANK)


def _cell(value: Any) -> object:  # noqa: ANN401
    if pd.isna(value):
        return ""
    if isinstance(value, str):
        # Where the list separator is a semicolon, a cell may also start after one.
        return re.sub(r"""(^|;)(?=[ "]*[=+\-@])""", r"\1'", printable(value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Writes UTF-8. Text that a spreadsheet would run as a formula gets a ' in front."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, frame.columns))
    writer.writerows(map(_cell, row) for row in frame.itertuples(index=False))
    write_file(path, text.getvalue().encode())
