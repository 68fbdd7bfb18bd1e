"""Tables for LaTeX, with booktabs. All that goes into them is text, never a command."""

import re
from collections.abc import Sequence

from octopir._table import Table

_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "µ": r"\textmu{}",
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    **{letter: f"{{{letter}}}" for letter in "[*"},  # which a row's \\ would take as its own
}


def escaped(text: str) -> str:
    """Letters beyond ASCII become codes, as pdfLaTeX stops at those that its fonts lack."""
    plain = "".join(c if " " <= c <= "~" or c in _WORDS else ascii(c)[1:-1] for c in text)
    return re.sub("-(?=-)", "-{}", "".join(_WORDS.get(c, c) for c in plain))


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(escaped, cells)) + r" \\"


def tabular(table: Table) -> str:
    """For \\input within a table of the author's own, which gives the caption and the size."""
    columns = "".join("r" if numeric else "l" for numeric in table.numeric())
    lines = [
        r"% From octopir-report. It needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row(table.headings),
        r"\midrule",
        *map(_row, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if table.notes:
        lines.append(r"\par\smallskip{\footnotesize\raggedright")
        lines += [escaped(note) + r"\par" for note in table.notes]
        lines.append("}")
    return "\n".join(lines) + "\n"
