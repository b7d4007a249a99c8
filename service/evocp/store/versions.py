"""The store's versions, and which of each model's is live.

Readers take no lock: every change is one atomic rename, made under the store's lock.
"""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.inference.model_id import FORMULA, NAME
from evocp.store.artifact import Artifact
from evocp.store.folder import StoreFolder, entries, move_in, numbers_in, write_all
from evocp.store.outcome_log import OutcomeLog
from evocp.store.pointer import Action, Pointer, damaged_pointer, read_pointer, undated
from evocp.store.table_versions import TableVersions

_ISSUED = ".issued"  # An empty file for each number given out, which no damage can garble.

Approval = Callable[[int | None], Action | None]
"""Given the live version: the action to record, or None to change nothing."""

logger = logging.getLogger(__name__)


class Store(StoreFolder):
    def __init__(self, root: Path, rules: Path | None = None, outcomes: Path | None = None) -> None:
        super().__init__(root)
        self.tables = TableVersions(self, rules)
        self.log = OutcomeLog(root, outcomes)

    def names(self) -> list[str]:
        found = sorted(filter(NAME.fullmatch, entries(self.root)))
        return [name for name in found if name != FORMULA and self.versions(name)]

    def versions(self, name: str) -> list[int]:
        if name == FORMULA:
            return self.tables.versions()
        return numbers_in(self.root / name) if NAME.fullmatch(name) else []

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
        if name == FORMULA:
            return self._from_base(pointer or Pointer(promoted=[]))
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
            write_all(scratch, files)
            issued = numbers_in(self.root / name / _ISSUED)
            version = max([0, *issued, *self.versions(name)]) + 1
            self._mark_issued(name, version)
            with suppress(EvocpError):  # A damaged pointer stays so, until a promotion mends it.
                self.pointer(name).save(self.root / name)
            move_in(scratch, self.root / name / str(version))
            return version

    def promote(self, name: str, version: int, approve: Approval, *, replace: bool = False) -> None:
        """Make a version live, provided that it is approved. The gate calls this.

        With `replace`, a rollback skips the version that was live.
        """
        if name == FORMULA:  # So that a rollback finds them, whatever EVOCP_RULES then is.
            self.tables.add(self.tables.base.tables, None)
        with self.writing():
            self.artifact(name, version)
            live, pointer = self.live_version(name), Pointer(promoted=[])
            with suppress(EvocpError):  # Promoting is how a damaged pointer is mended.
                pointer = self.pointer(name)
            # Promoting the live tables is how a pause is ended.
            ends_pause = name == FORMULA and self.is_auto_fit_paused()
            if live == version and not ends_pause:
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
            if name == FORMULA and version in self.tables.needed():
                detail = f"{artifact.id} is built in, or other tables start from it."
                raise EvocpError(ErrorCode.CONFLICT, detail)
            self._mark_issued(name, version)
            artifact.folder.rename(scratch / "deleted")

    def is_auto_fit_paused(self) -> bool:
        """As it is once an operator has gone back to earlier tables, until the next promotion."""
        with suppress(EvocpError):
            return self.pointer(FORMULA).has_gone_back
        return True  # A damaged pointer is mended by a promotion too.

    def _from_base(self, pointer: Pointer) -> Pointer:
        """Tables that EVOCP_RULES newly names are a new start for `formula`."""
        base = self.tables.base.version
        is_new_start = self.tables.base_folder and base not in pointer.promoted
        if is_new_start or not pointer.promoted:
            return Pointer(promoted=[base], history=pointer.history)
        return pointer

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
