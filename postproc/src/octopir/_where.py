"""The conditions of `--where`, which choose cases by the columns of `frames.cases`."""

import difflib
import operator
import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from octopir import frames
from octopir._results import Results, ResultsError
from octopir.units import parse_number, printable

_ORDERS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(r"\s*([\w.]+)\s*(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)


def _column(cases: pd.DataFrame, name: str, condition: str) -> "pd.Series[float]":
    for column in name, f"settings.{name}", f"parameters.{name}":
        if column in cases:
            return cases[column]
    close = difflib.get_close_matches(name, list(cases.columns), 1)
    remedy = f"did you mean '{close[0]}'?" if close else "--csv writes them all"
    raise ResultsError(f"--where {condition}: there is no column '{name}'; {remedy}")


def _meeting(cases: pd.DataFrame, condition: str) -> "pd.Series[bool]":
    if not (parsed := _CONDITION.fullmatch(condition)):
        raise ResultsError(f"--where {condition}: give a column, a sign and a value, as in ranks=4")
    name, sign, wanted = parsed.groups()
    column = _column(cases, name, condition)
    numbers = column.map(parse_number)
    if sign in _ORDERS:
        if pd.isna(limit := parse_number(wanted)):
            raise ResultsError(f"--where {condition}: give a number or a size, such as 64MiB")
        found: pd.Series[bool] = _ORDERS[sign](numbers, limit)
        return found
    choices = [choice.strip() for choice in wanted.split(",")]
    found = column.isin(choices) | (
        numbers.isin(list(map(parse_number, choices))) & numbers.notna()
    )
    return ~found if sign == "!=" else found


def chosen(results: Sequence[Results], conditions: Sequence[str]) -> list[Results]:
    """The files, with only the cases that meet every condition. Those with none are dropped."""
    cases = frames.cases(results)
    for condition in conditions:
        cases = cases[_meeting(cases, condition)]
        if cases.empty:
            raise ResultsError(f"--where {condition}: no case is left; --csv shows their values")
    kept = set(zip(cases["file"], cases["case"], strict=True))
    narrowed = (
        replace(
            each, cases=tuple(c for c in each.cases if (printable(each.path), c.number) in kept)
        )
        for each in results
    )
    return [each for each in narrowed if each.cases]
