"""The versions of `formula`, which are sets of the game's tables, and what is in dispute in them.

A version's number follows from its content. The built-in tables, and those that EVOCP_RULES names,
are versions without being stored.
"""

import logging
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from evocp.errors import EvocpError
from evocp.files import write_whole
from evocp.game.rules import BUILT_IN_VERSION, Rules, load_rules
from evocp.game.tables import Tables, to_texts
from evocp.inference.model_id import FORMULA
from evocp.store.artifact import Artifact, with_manifest
from evocp.store.folder import StoreFolder, move_in, numbers_in, write_all
from evocp.store.manifest import TablesFit, TablesManifest
from evocp.store.pointer import Pointer

_DISPUTES = TypeAdapter(dict[str, Annotated[float, Field(gt=0, le=100)]])
_UNKNOWN_MARGIN = 0.1

logger = logging.getLogger(__name__)


class TableVersions:
    def __init__(self, store: StoreFolder, base_folder: Path | None) -> None:
        self._store, self._folder = store, store.root / FORMULA
        self.base_folder = base_folder
        self.rules = lru_cache(maxsize=4)(self._read_rules)

    @cached_property
    def base(self) -> Rules:
        """The tables to start from."""
        return load_rules(self.base_folder)

    def versions(self) -> list[int]:
        return sorted({BUILT_IN_VERSION, self.base.version, *numbers_in(self._folder)})

    def manifest(self, version: int) -> TablesManifest | None:
        """None for a version that is not stored."""
        artifact = self._artifact(version)
        return artifact.tables_manifest() if artifact.folder.exists() else None

    def fit(self, version: int) -> TablesFit | None:
        """How a version was fitted, if it was."""
        manifest = self.manifest(version)
        return manifest.fit if manifest else None

    def published(self, version: int) -> Rules:
        """The published tables that a version was fitted from, or else that version itself."""
        fit = self.fit(version)
        return self.rules(fit.published if fit else version)

    def add(self, tables: Tables, fit: TablesFit | None) -> int:
        """Store a version, unless the same one is there already, undamaged."""
        if tables.version == BUILT_IN_VERSION:
            return tables.version
        artifact, fit = self._artifact(tables.version), fit if tables.margins else None
        manifest = TablesManifest(created=datetime.now(UTC), source=tables.source, fit=fit)
        files = {name: text.encode() for name, text in to_texts(tables).items()}
        with self._store.writing() as scratch:
            try:
                artifact.tables()
            except EvocpError:
                write_all(scratch, with_manifest(manifest, files))
                shutil.rmtree(artifact.folder, ignore_errors=True)
                move_in(scratch, artifact.folder)
        return tables.version

    def waiting(self, pointer: Pointer) -> list[int]:
        """The imports that came after the published tables in use, and were never live."""
        manifests, live = self._manifests(), pointer.promoted[-1]
        fit = manifests[live].fit if live in manifests else None
        in_use = fit.published if fit else live
        imports = [version for version, manifest in manifests.items() if not manifest.fit]
        # The tables to start from are stored late, so their date says nothing.
        if in_use in imports and in_use != self.base.version:
            imports = imports[: imports.index(in_use)]
        tried = {in_use, *pointer.promoted, *(change.version for change in pointer.history)}
        return [version for version in imports if version not in tried]

    def needed(self) -> set[int]:
        """The versions that others start from."""
        fits = (manifest.fit for manifest in self._manifests().values())
        return {BUILT_IN_VERSION, self.base.version, *(fit.published for fit in fits if fit)}

    def disputes(self, rules: Rules) -> dict[str, float]:
        """By form, the margins that recent outcomes call for in these tables."""
        try:
            content = self._disputes_file(rules).read_bytes()
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return {}
        return _parse_disputes(content, rules)

    def save_disputes(self, rules: Rules, disputes: dict[str, float]) -> None:
        if disputes != self.disputes(rules):
            with self._store.writable():
                self._disputes_file(rules).parent.mkdir(parents=True, exist_ok=True)
                write_whole(self._disputes_file(rules), [_DISPUTES.dump_json(disputes)])

    def _disputes_file(self, rules: Rules) -> Path:
        return self._folder / ".disputes" / f"{rules.version}.json"

    def _artifact(self, version: int) -> Artifact:
        return Artifact(FORMULA, version, self._folder / str(version))

    def _read_rules(self, version: int) -> Rules:
        if version == self.base.version:
            return self.base
        return load_rules() if version == BUILT_IN_VERSION else self._artifact(version).tables()

    def _manifests(self) -> dict[int, TablesManifest]:
        """By version, the newest first, without the damaged ones."""
        found = {}
        for version in numbers_in(self._folder):
            with suppress(EvocpError):
                found[version] = self._artifact(version).tables_manifest()
        return dict(sorted(found.items(), key=lambda one: one[1].created, reverse=True))


@lru_cache(maxsize=2)
def _parse_disputes(content: bytes, rules: Rules) -> dict[str, float]:
    try:
        return _DISPUTES.validate_json(content)
    except ValidationError:
        logger.warning("The list of disputes is damaged, so every answer is provisional for now.")
        return dict.fromkeys(rules.form_names, _UNKNOWN_MARGIN)
