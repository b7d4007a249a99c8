"""Checking that what is stored is whole."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from evocp.errors import EvocpError
from evocp.inference.model_id import FORMULA, parse_reference
from evocp.store.artifact import Artifact
from evocp.store.manifest import Record
from evocp.store.registry import Registry


class Verification(Record):
    model: str
    ok: bool
    error: str | None


def verify(
    registry: Registry, references: Iterable[str], replay: Callable[[Artifact], None] | None = None
) -> Iterator[Verification]:
    """A verdict on each version, and on any live pointer that is damaged.

    A name alone stands for all its versions. `replay` is a further check to put each through.
    """

    def check(artifact: Artifact) -> None:
        if artifact.name == FORMULA:
            store.tables.rules(artifact.version)
            return
        artifact.load(registry.rules)
        if replay:
            replay(artifact)

    def check_pointer(name: str) -> None:
        if not store.is_new(name):
            store.lineage(name)

    store = registry.store
    for name, version in map(parse_reference, references):
        numbers = [version] if version else store.known_versions(name)
        if version is None and not (pointer := _verdict(name, partial(check_pointer, name))).ok:
            yield pointer
        for artifact in (store.artifact(name, number) for number in numbers):
            yield _verdict(str(artifact.id), partial(check, artifact))


def _verdict(model: str, check: Callable[[], object]) -> Verification:
    try:
        check()
    except EvocpError as error:
        return Verification(model=model, ok=False, error=error.detail)
    return Verification(model=model, ok=True, error=None)
