"""A paper's value beside ours."""

from dataclasses import dataclass
from decimal import Decimal

from octopir import _stopping
from octopir.papers.cases import Cases, Failed, NotRun
from octopir.papers.measures import MEASURES, UNITS, Subject
from octopir.papers.values import Paper, Table, Value

WRONG = 3


@dataclass(frozen=True)
class Comparison:
    value: Value
    ours: float | None = None
    remark: str = ""
    """Why there is no value of ours, or what is wrong with it."""
    status: int = 0

    @property
    def ratio(self) -> float | None:
        if self.ours is None or self.value.published is None:
            return None
        return self.ours / float(self.value.published)


Comparisons = dict[Paper, dict[Table, list[Comparison]]]


def rounds_to(ours: float, published: Decimal) -> bool:
    """Whether they agree in every digit that the paper prints."""
    last_digit = 10.0 ** int(published.as_tuple().exponent)
    return abs(ours - float(published)) <= 0.500001 * last_digit


def compare(value: Value, cases: Cases) -> Comparison:
    _stopping.check()
    cases.marks.clear()
    try:
        measured = MEASURES[value.measure](Subject(cases, value.setup), **value.given)
    except NotRun as reason:
        return Comparison(value, remark=f"not run: {reason}")
    except Failed as failure:
        return Comparison(value, remark=f"FAILED: {failure}", status=failure.status)
    ours = measured * value.scale / UNITS[value.unit]
    if value.kind == "exact" and value.published and not rounds_to(ours, value.published):
        return Comparison(value, ours, "DIFFERS from the paper", WRONG)
    return Comparison(value, ours, ", ".join(sorted(cases.marks)))


def compare_all(papers: list[Paper], cases: Cases) -> Comparisons:
    return {
        paper: {table: [compare(value, cases) for value in table.values] for table in paper.tables}
        for paper in papers
    }
