"""evocp models"""

from contextlib import suppress
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

from evocp.cli.options import ForceOption, JsonOption, StoreOption, open_store
from evocp.cli.output import print_json, print_manifest, print_table, say
from evocp.errors import ErrorCode, EvocpError
from evocp.evaluation import gate
from evocp.evaluation.disputes import update_disputes
from evocp.inference.model_id import FORMULA, parse_reference
from evocp.jobs.starters import ensure_starters
from evocp.store import verification
from evocp.store.catalog import ModelInfo, describe_models, describe_version
from evocp.store.registry import Registry

app = Typer(
    help="List, inspect, promote and delete stored models.",
    no_args_is_help=True,
    add_completion=False,
)

Reference = Annotated[str, Argument(metavar="NAME[:VERSION]")]
Pinned = Annotated[str, Argument(metavar="NAME:VERSION")]
Version = Annotated[int | None, Argument(help="The version, if not given after a colon.")]


@app.command("list")
def list_models(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the models and their versions."""
    models = describe_models(open_store(store, must_exist=store is not None)[1])
    if as_json:
        print_json(models)
        return
    headings = ["Model", "Live", "Versions", "Algorithm", "Data", "Game", "Fields [optional]"]
    print_table(headings, map(_cells, models))
    for model in models:
        if model.stale:
            print(f"{model.name}: {model.stale}")


@app.command()
def init(store: StoreOption = None) -> None:
    """Train each starter model that the store lacks."""
    _, registry = open_store(store)
    ensure_starters(registry.store)


@app.command()
def show(model: Reference, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show a version's recipe, data and held-out scores."""
    version = describe_version(open_store(store)[1], *parse_reference(model))
    id = version.id
    if as_json:
        print_json(version)
        return
    if version.manifest:
        print_manifest(id, version.manifest)
    elif fit := version.tables and version.tables.fit:
        print(f"{id}: exact inference from formula:{fit.published}, with these stats fitted.")
        print(*fit.changes, sep="\n")
    else:
        print(f"{id}: exact inference from published tables.")
    print()
    changes = ((one.time or "-", one.version, one.action) for one in version.history)
    print_table(["Went live", "Version", "How"], changes)


@app.command()
def promote(
    model: Pinned, version: Version = None, force: ForceOption = False, store: StoreOption = None
) -> None:
    """Make a version live, if the gate passes it. Running servers follow within a second."""
    _, registry = open_store(store)
    name, version = _pinned(model, version)
    if registry.store.live_version(name) == version:
        say(f"{name}:{version} is live already.")
    gate.promote(registry, name, version, force=force)


@app.command()
def rollback(name: str, store: StoreOption = None) -> None:
    """Undo a model's last promotion."""
    _, registry = open_store(store)
    registry.rollback(name)
    if name == FORMULA:
        with suppress(EvocpError):  # The change stands, whatever is wrong with the outcome log.
            update_disputes(registry)


@app.command()
def delete(model: Pinned, version: Version = None, store: StoreOption = None) -> None:
    """Delete a version that is not live. Its number is never used again."""
    name, version = _pinned(model, version)
    open_store(store)[1].store.delete(name, version)
    say(f"Deleted {name}:{version}.")


@app.command()
def verify(
    models: Annotated[list[str] | None, Argument(show_default="every version")] = None,
    pipeline: Annotated[
        bool, Option("--pipeline", help="Also unpickle model.joblib, which runs any code in it.")
    ] = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check versions' hashes, and replay their probe rows."""
    _, registry = open_store(store, must_exist=True)
    replay = None
    if pipeline:
        from evocp.training.packing import replay_pipeline  # Late: it loads scikit-learn.

        replay = replay_pipeline

    verdicts = list(verification.verify(registry, models or _stored(registry), replay))
    if not verdicts:
        raise EvocpError(ErrorCode.NOT_FOUND, f"{registry.store.root} holds no model to verify.")
    if as_json:
        print_json(verdicts)
    else:
        print_table(["Version", "Result"], ((one.model, one.error or "ok") for one in verdicts))
    if not all(one.ok for one in verdicts):
        raise Exit(1)


def _cells(model: ModelInfo) -> list[object]:
    versions = ",".join(map(str, model.versions))
    fields = " ".join([*model.required_fields, *(f"[{name}]" for name in model.optional_fields)])
    cells = [model.name, model.live, versions, model.algorithm, model.data, model.game]
    return [*(cell or "-" for cell in cells), model.error or fields]


def _stored(registry: Registry) -> list[str]:
    return [FORMULA] * (len(registry.store.versions(FORMULA)) > 1) + registry.store.names()


def _pinned(model: str, version: int | None) -> tuple[str, int]:
    name, version = parse_reference(model if version is None else f"{model}:{version}")
    if version is None:
        raise BadParameter(f"Say which version, such as {name}:2.")
    return name, version
