"""The page of `octopir-report`."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from octopir import _stopping
from octopir._exhibits import Exhibit
from octopir._results import Results
from octopir._table import MARKS, Table, cases_table, notes_on
from octopir.page import Page
from octopir.units import counted


def _add_table(page: Page, table: Table) -> None:
    page.table(table.headings, table.rows)
    for note in table.notes:
        page.paragraph(note)


def _add_file(page: Page, results: Results) -> None:
    run = results.attributes
    page.heading(str(results.path), 3)
    page.paragraph(
        f"octopir {run['version']} ({run['commit']}) on {run['processor']}; hosts {run['hosts']}."
    )
    _add_table(page, cases_table(results.cases))
    page.listing("Parameters and security", "\n".join(notes_on(results.cases)))
    page.listing("Deck", str(run.get("deck", "")))


def page_of(
    results: Sequence[Results],
    cases: pd.DataFrame,
    drawn: Sequence[tuple[Exhibit, Figure]],
    missing: Sequence[tuple[Exhibit, Exception]],
    where: Sequence[str] = (),
) -> Page:
    page = Page("octopir report")
    page.paragraph(
        f"{counted(len(cases), 'case')} from {counted(len(results), 'file')}. "
        f"{cases['verified'].sum():,.0f} of {counted(int(cases['lookups'].sum()), 'record')} "
        "came back as the database holds them."
    )
    if where:
        page.paragraph(f"These are only the cases with {' and '.join(where)}.")
    for name, mark in MARKS.items():
        if count := int((cases[name] == 1).sum()):
            page.warning(f"{counted(count, 'case')} marked {mark.word}: {mark.meaning}.")
    failed = cases[cases["status"] != "ok"]
    for file, case, status in zip(failed["file"], failed["case"], failed["status"], strict=True):
        page.warning(f"{file}, case {case} FAILED: {status}")
    for scheme, security in cases[["scheme", "security"]].drop_duplicates().to_numpy():
        if str(security).startswith("insecure"):
            page.warning(f"{scheme} ran {security}")
    for exhibit, figure in drawn:
        _stopping.check()
        page.heading(exhibit.title)
        page.figure(figure, exhibit.caption)
        if exhibit.table:
            _add_table(page, exhibit.table())
    if missing:
        page.heading("Plots that need other runs")
        page.table(["plot", "to get it"], [[exhibit.title, why] for exhibit, why in missing])
    page.heading("Cases")
    for each in results:
        _add_file(page, each)
    return page
