"""The store's folder: its locks, and what to say when it cannot be written."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from evocp.errors import ErrorCode, EvocpError, is_out_of_descriptors
from evocp.files import write_whole
from evocp.inference.model_id import VERSION

_SCRATCH = ".scratch"


class StoreFolder:
    def __init__(self, root: Path, called: str = "model store") -> None:
        self.root, self._called = root, called

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Hold the store's lock, with an empty folder to work in."""
        scratch = self.root / _SCRATCH
        with self.locked(".lock"):
            shutil.rmtree(scratch, ignore_errors=True)  # A killed writer's leftovers.
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    @contextmanager
    def locked(self, lock_name: str) -> Iterator[None]:
        """Hold a lock that every process shares."""
        from filelock import FileLock  # Loaded late: reading a store needs no lock.

        with self.writable(), FileLock(self.root / lock_name):
            yield

    @contextmanager
    def writable(self) -> Iterator[None]:
        """Make sure of the folder, and explain any failure to write."""
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            has_write_bit = self.root.stat().st_mode & 0o222  # Root is held to it too.
            if not (has_write_bit and os.access(self.root, os.W_OK)):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            yield
        except OSError as error:
            if is_out_of_descriptors(error):
                raise
            if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
                detail = f"The {self._called} is read-only ({error.strerror})."
                raise EvocpError(ErrorCode.READ_ONLY_STORE, detail) from error
            detail = f"Cannot write to the {self._called}: {error.strerror}."
            raise EvocpError(ErrorCode.STORE_FAILURE, detail) from error


def entries(folder: Path) -> list[str]:
    try:
        return [entry.name for entry in os.scandir(folder)]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def numbers_in(folder: Path) -> list[int]:
    """The version numbers among its entries, in order."""
    return sorted(map(int, filter(VERSION.fullmatch, entries(folder))))


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        write_whole(folder / name, [content])


def move_in(scratch: Path, folder: Path) -> None:
    folder.parent.mkdir(exist_ok=True)
    scratch.rename(folder)
    sync(folder.parent)


def sync(folder: Path) -> None:
    """Make a rename in `folder` survive a power cut, where the system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
