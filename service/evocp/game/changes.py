"""What differs between two editions of the game's tables."""

from collections.abc import Iterator
from dataclasses import asdict

from evocp.game.forms import Branch, Form
from evocp.game.tables import Tables


def changed_forms(before: Tables, after: Tables) -> list[str]:
    return sorted({form.name for form in set(before.forms) ^ set(after.forms)})


def describe_changes(before: Tables, after: Tables) -> Iterator[str]:
    """A line for each form and branch that was added, removed or changed."""
    old, new = _by_name(before), _by_name(after)
    for name in old | new:
        if name not in old or name not in new:
            yield f"{name}: {'added' if name in new else 'removed'}"
        elif old[name] != new[name]:
            was, now = asdict(old[name]), asdict(new[name])
            changed = [key for key in now if now[key] != was[key]]
            differences = (f"{key} {_text(was[key])} to {_text(now[key])}" for key in changed)
            yield f"{name}: {'; '.join(differences)}"


def _by_name(tables: Tables) -> dict[str, Form | Branch]:
    branches = {f"{branch.source} to {branch.target}": branch for branch in tables.branches}
    return {form.name: form for form in tables.forms} | branches


def _text(value: object) -> str:
    text = ", ".join(value) if isinstance(value, tuple) else str(value)
    return "none" if value is None or not text else text
