"""Printing results as Markdown tables, each figure beside its target."""

from collections.abc import Iterable, Sequence


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def at_least(value: float, target: float, form: str = "{:.1f}×") -> str:
    return form.format(value) + ("" if value >= target else " **missed**")


def at_most(value: float, target: float, form: str = "{:.2f}×") -> str:
    return form.format(value) + ("" if value <= target else " **missed**")
