"""The store's versions, and which of each model's is live.

Readers take no lock: every change is one atomic rename, made under the store's lock. A version of
`formula` is a set of the game's tables, and its number follows from their content. The built-in
ones, and those that EVOCP_RULES names, are versions without being stored.
"""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.files import write_whole
from evocp.game.rules import BUILT_IN_VERSION, Rules, load_rules
from evocp.game.tables import Tables, to_texts
from evocp.inference.model_id import FORMULA, NAME, VERSION
from evocp.store.artifact import Artifact, with_manifest
from evocp.store.folder import StoreFolder, entries, sync
from evocp.store.manifest import TablesFit, TablesManifest
from evocp.store.outcome_log import OutcomeLog
from evocp.store.pointer import Action, Pointer, damaged_pointer, read_pointer, undated

_ISSUED = ".issued"  # An empty file for each number given out, which no damage can garble.

_DISPUTES = ".disputes"
_MARGINS = TypeAdapter(dict[str, Annotated[float, Field(gt=0, le=100)]])

Approval = Callable[[int | None], Action | None]
"""Given the live version: the action to record, or None to change nothing."""

logger = logging.getLogger(__name__)


class Store(StoreFolder):
    def __init__(self, root: Path, rules: Path | None = None, outcomes: Path | None = None) -> None:
        super().__init__(root)
        self.rules_folder, self.outcomes_place = rules, outcomes
        self.log = OutcomeLog(root, outcomes)
        self.rules_at = lru_cache(maxsize=4)(self._rules_at)

    @cached_property
    def base(self) -> Rules:
        """The tables to start from."""
        return load_rules(self.rules_folder)

    def names(self) -> list[str]:
        found = sorted(filter(NAME.fullmatch, entries(self.root)))
        return [name for name in found if name != FORMULA and self.versions(name)]

    def versions(self, name: str) -> list[int]:
        if not NAME.fullmatch(name):
            return []
        stored = map(int, filter(VERSION.fullmatch, entries(self.root / name)))
        return sorted(
            {*stored, *((BUILT_IN_VERSION, self.base.version) if name == FORMULA else ())}
        )

    def files(self) -> list[Path]:
        """Every file that holds something stored."""
        own = [path for name in (FORMULA, *self.names()) for path in (self.root / name).rglob("*")]
        return [*own, *self.root.glob("*.sqlite*"), self.log.path]

    def known_versions(self, name: str) -> list[int]:
        if versions := self.versions(name):
            return versions
        known = listing([FORMULA, *self.names()[:20]])
        detail = f"Unknown model '{shorten(name)}'. Choose {known}."
        raise EvocpError(ErrorCode.UNKNOWN_MODEL, detail, "model")

    def artifact(self, name: str, version: int | None = None) -> Artifact:
        """A version that exists; by default the live one."""
        versions = self.known_versions(name)
        version = self.lineage(name)[0] if version is None else version
        if version not in versions:
            detail = f"{name} has no version {version}, only {listing(versions[-10:], 'and')}."
            raise EvocpError(ErrorCode.UNKNOWN_MODEL, detail, "model")
        return Artifact(name, version, self.root / name / str(version))

    def pointer(self, name: str) -> Pointer:
        pointer = read_pointer(self.root / name)
        if name == FORMULA and not (
            pointer and (self.base.version in pointer.promoted or not self.rules_folder)
        ):
            # Tables that EVOCP_RULES newly names are a new start.
            return Pointer(promoted=[self.base.version], history=pointer.history if pointer else [])
        if pointer:
            return pointer
        if not (versions := self.versions(name)):
            return Pointer(promoted=[])
        # In format 1, version 1 went live with no pointer to say so.
        for version in versions:
            if Artifact(name, version, self.root / name / str(version)).format_version() > 1:
                raise damaged_pointer(name, "missing")
        return undated([1])

    def lineage(self, name: str) -> list[int]:
        """The live version, then those that were live before it, newest first."""
        versions, promoted = self.known_versions(name), self.pointer(name).promoted
        if lineage := [version for version in reversed(promoted) if version in versions]:
            return lineage
        cause = f"{name}:{promoted[-1]} is gone" if promoted else "none has been promoted"
        detail = f"{name} has no live version: {cause}. Promote one, or ask for one by number."
        raise EvocpError(ErrorCode.MODEL_UNAVAILABLE, detail)

    def live_version(self, name: str) -> int | None:
        """None if there is none, or the pointer is damaged."""
        with suppress(EvocpError):
            return self.lineage(name)[0]
        return None

    def is_new(self, name: str) -> bool:
        """Whether no version of `name` has ever been live."""
        with suppress(EvocpError):
            return not self.pointer(name).promoted or not self.versions(name)
        return False

    def publish(self, name: str, files: Mapping[str, bytes]) -> int:
        """Add a version, which appears whole or not at all, and is not live."""
        with self.writing() as scratch:
            _write_all(scratch, files)
            issued = map(int, filter(VERSION.fullmatch, entries(self.root / name / _ISSUED)))
            version = max([0, *issued, *self.versions(name)]) + 1
            self._mark_issued(name, version)
            with suppress(EvocpError):  # A damaged pointer stays so, until a promotion mends it.
                self.pointer(name).save(self.root / name)
            _move_in(scratch, self.root / name / str(version))
            return version

    def promote(self, name: str, version: int, approve: Approval, *, replace: bool = False) -> None:
        """Make a version live, provided that it is approved. The gate calls this."""
        if name == FORMULA:  # So that a rollback finds them, whatever EVOCP_RULES then is.
            self.publish_tables(self.base.tables, None)
        with self.writing():
            self.artifact(name, version)
            live, pointer = self.live_version(name), Pointer(promoted=[])
            with suppress(EvocpError):  # Promoting is how a damaged pointer is mended.
                pointer = self.pointer(name)
            # Promoting the live tables is how a pause is ended.
            if live == version and not (name == FORMULA and self.is_auto_fit_paused()):
                return
            if action := approve(live):
                earlier = pointer.promoted[:-1] if replace or live == version else pointer.promoted
                self._move(name, pointer.moved([*earlier, version], action), live)

    def rollback(self, name: str, check: Callable[[str, int], object]) -> None:
        """Undo the last promotion, provided that the version before it passes `check`."""
        self.artifact(name)
        with self.writing():
            live, *earlier = self.lineage(name)
            while earlier[:1] == [live]:  # The version between the two was deleted.
                del earlier[0]
            if not earlier:
                detail = f"No version of {name} was live before {live}. Promote one instead."
                raise EvocpError(ErrorCode.CONFLICT, detail)
            check(name, earlier[0])
            self._move(name, self.pointer(name).moved(earlier[::-1], "rolled_back"), live)

    def delete(self, name: str, version: int) -> None:
        self.artifact(name, version)
        with self.writing() as scratch:
            artifact = self.artifact(name, version)
            self.pointer(name)  # While it is damaged, any version may be the live one.
            if version == self.live_version(name):
                detail = f"{artifact.id} is live. Promote another version before deleting it."
                raise EvocpError(ErrorCode.CONFLICT, detail)
            if name == FORMULA and version in self._needed_tables():
                detail = f"{artifact.id} is built in, or other tables start from it."
                raise EvocpError(ErrorCode.CONFLICT, detail)
            self._mark_issued(name, version)
            artifact.folder.rename(scratch / "deleted")

    def publish_tables(self, tables: Tables, fit: TablesFit | None) -> int:
        """Add a version of `formula`, unless there is one with the same content."""
        folder = self.root / FORMULA / str(tables.version)
        if tables.version != BUILT_IN_VERSION and not folder.exists():
            manifest = TablesManifest(
                created=datetime.now(UTC), source=tables.source, fit=fit if tables.margins else None
            )
            texts = {name: text.encode() for name, text in to_texts(tables).items()}
            with self.writing() as scratch:
                if not folder.exists():
                    _write_all(scratch, with_manifest(manifest, texts))
                    _move_in(scratch, folder)
        return tables.version

    def manifest_of_tables(self, version: int) -> TablesManifest | None:
        """None for those that are not stored."""
        artifact = self.artifact(FORMULA, version)
        return artifact.tables_manifest() if artifact.folder.exists() else None

    def fit_of(self, version: int) -> TablesFit | None:
        """How these tables were fitted, if they were."""
        manifest = self.manifest_of_tables(version)
        return manifest.fit if manifest else None

    def waiting_tables(self) -> list[int]:
        """The published tables that were stored after the live ones' source, and never live."""
        tried, found = {change.version for change in self.pointer(FORMULA).history}, {}
        live = self.lineage(FORMULA)[0]
        source = fit.published if (fit := self.fit_of(live)) else live
        for version in self.versions(FORMULA):
            with suppress(EvocpError):
                if (manifest := self.manifest_of_tables(version)) and not manifest.fit:
                    found[version] = manifest.created.timestamp()
        newest_first = sorted(found, key=found.__getitem__, reverse=True)
        return [
            one for one in newest_first if found[one] > found.get(source, 0) and one not in tried
        ]

    def is_auto_fit_paused(self) -> bool:
        """As it is once an operator has gone back to earlier tables, until the next promotion."""
        pointer = self.pointer(FORMULA)
        last, earlier = pointer.history[-1:], [*pointer.promoted[:-1]]
        return any(
            change.version == pointer.promoted[-1]
            and (
                change.action == "rolled_back"
                or (change.action == "forced" and change.version in earlier)
            )
            for change in last
        )

    def disputes(self, version: int) -> dict[str, float]:
        """By form, the margins that recent outcomes call for in these tables."""
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError, ValidationError):
            return _MARGINS.validate_json(self._disputes_file(version).read_bytes())
        return {}

    def save_disputes(self, version: int, disputes: dict[str, float]) -> None:
        if disputes != self.disputes(version):
            with self.writable():
                self._disputes_file(version).parent.mkdir(parents=True, exist_ok=True)
                write_whole(self._disputes_file(version), [_MARGINS.dump_json(disputes)])

    def _disputes_file(self, version: int) -> Path:
        return self.root / FORMULA / _DISPUTES / f"{version}.json"

    def _rules_at(self, version: int) -> Rules:
        if version == self.base.version:
            return self.base
        return (
            load_rules()
            if version == BUILT_IN_VERSION
            else self.artifact(FORMULA, version).tables()
        )

    def _needed_tables(self) -> set[int]:
        needed = {BUILT_IN_VERSION, self.base.version}
        for version in self.versions(FORMULA):
            with suppress(EvocpError):
                needed |= {fit.published} if (fit := self.fit_of(version)) else set()
        return needed

    def _mark_issued(self, name: str, version: int) -> None:
        (self.root / name / _ISSUED).mkdir(parents=True, exist_ok=True)
        (self.root / name / _ISSUED / str(version)).touch()

    def _move(self, name: str, pointer: Pointer, before: int | None) -> None:
        (self.root / name).mkdir(exist_ok=True)
        pointer.save(self.root / name)
        change = pointer.history[-1]
        replaced = f", in place of {name}:{before}" if before else ""
        how = change.action.replace("_", " ")
        logger.info("%s:%d is live (%s)%s.", name, change.version, how, replaced)


def _write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        write_whole(folder / name, [content])


def _move_in(scratch: Path, folder: Path) -> None:
    folder.parent.mkdir(exist_ok=True)
    scratch.rename(folder)
    sync(folder.parent)
