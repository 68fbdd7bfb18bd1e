"""A self-contained HTML page. All that is added to it is text, never markup."""

import base64
import html
import os
from collections.abc import Iterable, Sequence

from matplotlib.figure import Figure

from octopir._table import Table
from octopir.figures import render
from octopir.files import write_file
from octopir.units import printable

_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc; }
figure { margin: 1.5rem 0; break-inside: avoid; }
figure img { display: block; width: 100%; max-width: 56rem; margin: auto; }
figcaption { margin-top: 0.5rem; font-size: 0.9em; color: #444; }
.scrolls, pre { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.87em; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2em 0.6em; text-align: left; vertical-align: top; }
thead { border-top: 2px solid; border-bottom: 1px solid; }
tbody { border-bottom: 2px solid; }
tbody tr:nth-child(even) { background: #f5f5f5; }
.number { text-align: right; white-space: nowrap; }
.warning { border-left: 4px solid #d55e00; background: #fdf1e8; padding: 0.4em 0.8em; }
pre { background: #f5f5f5; padding: 0.8em; font-size: 0.87em; }
summary { cursor: pointer; }
</style>"""


def _text(value: object) -> str:
    return html.escape(printable(value))


class Page:
    """Parts appear in the order in which they are added."""

    def __init__(self, title: str) -> None:
        self._title = _text(title)
        self._parts = [f"<h1>{self._title}</h1>"]
        self._figures = 0

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(f"<h{level:d}>{_text(text)}</h{level:d}>")

    def paragraph(self, text: str) -> None:
        self._parts.append(f"<p>{_text(text)}</p>")

    def warning(self, text: str) -> None:
        self._parts.append(f'<p class="warning">{_text(text)}</p>')

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """A column that holds only numbers, with or without units, is aligned to the right."""
        body = [[str(cell) for cell in row] for row in rows]
        styles = [' class="number"' * numeric for numeric in Table(headings, body).numeric()]

        def line(tag: str, row: Sequence[str]) -> str:
            cells = (f"<{tag}{s}>{_text(c)}</{tag}>" for s, c in zip(styles, row, strict=True))
            return f"<tr>{''.join(cells)}</tr>\n"

        self._parts.append(
            f'<div class="scrolls"><table>\n<thead>{line("th", headings)}</thead>\n'
            f"<tbody>{''.join(line('td', row) for row in body)}</tbody></table></div>"
        )

    def figure(self, figure: Figure, caption: str) -> None:
        self._figures += 1
        image = base64.b64encode(render(figure, "svg")).decode()
        self._parts.append(
            f'<figure><img alt="{_text(caption.partition(". ")[0])}" '
            f'src="data:image/svg+xml;base64,{image}">\n'
            f"<figcaption><b>Figure {self._figures}.</b> {_text(caption)}</figcaption></figure>"
        )

    def listing(self, title: str, text: str) -> None:
        """Lines of code, such as a deck, folded away under a title."""
        lines = "\n".join(map(_text, text.expandtabs().splitlines()))
        self._parts.append(
            f"<details><summary>{_text(title)}</summary><pre>{lines}</pre></details>"
        )

    def html(self) -> str:
        head = [_HEAD, f"<title>{self._title}</title>", "</head>", "<body>"]
        return "\n".join([*head, *self._parts, "</body>", "</html>", ""])

    def write(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.html().encode())
