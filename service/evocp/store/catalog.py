"""Describing the models that can be asked for."""

from contextlib import suppress

from pydantic import Field

from evocp.errors import EvocpError
from evocp.inference.model_id import FORMULA, ModelId
from evocp.inference.request.fields import Role, field_names
from evocp.store.manifest import Manifest, Record, TablesManifest
from evocp.store.pointer import LiveChange
from evocp.store.registry import Registry
from evocp.store.staleness import staleness


class ModelInfo(Record):
    """A model, as its live version is."""

    name: str
    live: int | None = Field(description="The version that the name alone means.")
    versions: list[int]
    algorithm: str | None = None
    data: str | None = Field(default=None, description="`simulated`, `observed` or `rules`.")
    game: str | None = Field(default=None, description="The edition of the game that it follows.")
    required_fields: list[str] = Field(default=[])
    optional_fields: list[str] = Field(default=[], description="Fields that it uses where given.")
    error: str | None = Field(default=None, description="Why the live version cannot be used.")
    stale: str | None = Field(default=None, description="Whose stats changed after its training.")
    history: list[LiveChange] = Field(default=[], description="What went live, the latest last.")


class VersionInfo(Record):
    """One version of a model."""

    name: str
    version: int
    is_live: bool
    manifest: Manifest | None = Field(description="Null for `formula`, which has `tables`.")
    tables: TablesManifest | None = Field(description="For stored versions of `formula`.")
    history: list[LiveChange] = Field(default=[], description="The model's, the latest last.")

    @property
    def id(self) -> ModelId:
        return ModelId(self.name, self.version)


def describe_models(registry: Registry) -> list[ModelInfo]:
    return [describe_model(registry, name) for name in (FORMULA, *registry.store.names())]


def describe_model(registry: Registry, name: str) -> ModelInfo:
    if name == FORMULA:
        rules = registry.fresh_rules()
        return ModelInfo(
            name=name,
            live=rules.version,
            versions=registry.store.versions(name),
            algorithm=FORMULA,
            data="rules",
            game=rules.edition,
            required_fields=["species", "cp"],
            optional_fields=field_names(Role.CLUE, Role.HIDDEN, Role.PLAN),
            history=_history(registry, name),
        )
    versions, live = registry.store.known_versions(name), None
    history = _history(registry, name)
    try:
        artifact = registry.store.artifact(name)
        live, manifest = artifact.version, artifact.manifest()
        stale = staleness(artifact, registry.get(str(artifact.id)).domain)
    except EvocpError as error:
        return ModelInfo(
            name=name, live=live, versions=versions, error=error.detail, history=history
        )
    return ModelInfo(
        name=name,
        live=live,
        versions=versions,
        algorithm=manifest.recipe.algorithm,
        data=manifest.data.origin,
        game=manifest.data.game,
        required_fields=manifest.required_fields,
        optional_fields=manifest.optional_fields,
        stale=stale,
        history=history,
    )


def describe_version(registry: Registry, name: str, version: int | None) -> VersionInfo:
    """By default the live one."""
    artifact = registry.store.artifact(name, version)
    return VersionInfo(
        name=name,
        version=artifact.version,
        is_live=artifact.version == registry.store.live_version(name),
        manifest=None if name == FORMULA else artifact.manifest(),
        tables=registry.store.tables.manifest(artifact.version) if name == FORMULA else None,
        history=_history(registry, name),
    )


def _history(registry: Registry, name: str) -> list[LiveChange]:
    with suppress(EvocpError):  # A model can be shown even while its pointer is damaged.
        return registry.store.pointer(name).history
    return []
