"""Laying tables and plots out as one HTML file that loads nothing else."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evocp.reports.figure_table import FigureTable

BLUE, ORANGE, GREEN = "#2563eb", "#ea7c17", "#0f9d6e"
PURPLE, RED, GREY = "#8b5cf6", "#dc2626", "#8a94a3"


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    figure: Figure | None = None
    tables: Sequence[FigureTable] = ()


def panels(count: int = 1, columns: int = 3, height: float = 4.0) -> tuple[Figure, list[Axes]]:
    """A figure of the page's width, with `count` plots in the house style."""
    columns = min(columns, count)
    rows = ceil(count / columns)
    figure = Figure(figsize=(10, height * rows), layout="constrained")
    plots = [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
    for plot in plots:
        plot.spines[["top", "right"]].set_visible(False)
        plot.set_axisbelow(True)
        plot.grid(color="#eceef2")
    return figure, plots


def render_page(title: str, lead: str, sections: Sequence[Section]) -> str:
    source = Path(__file__).with_name("layout.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    return template.render(title=title, lead=lead, sections=sections, png=_png)


def _png(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()
