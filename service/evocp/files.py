"""Writing a file so that it appears whole or not at all, and costs no other."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evocp.errors import ErrorCode, EvocpError


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """Replace `path` once every chunk is on disk. Any failure leaves it as it was."""
    if _is_stream(path):
        with path.open("ab") as stream:
            stream.writelines(chunks)
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()


def refuse_overwriting(out: Path, inputs: Iterable[Path | None]) -> None:
    """Raise if `out` is one of `inputs`, under any name or link."""
    target = out.resolve()  # As `write_whole` does, even through a folder that does not exist.
    if target.is_file():
        for path in inputs:
            if path and path.exists() and target.samefile(path):
                detail = f"{out} would overwrite {path}, which is an input. Choose another --out."
                raise EvocpError(ErrorCode.INVALID_REQUEST, detail)


def _is_stream(path: Path) -> bool:
    """A pipe, a device, or a file that the shell opened for this process, as /dev/stdout may be."""
    if not path.exists():
        return False
    if not path.is_file() or path.parent.resolve().name == "fd":
        return True
    with suppress(OSError):  # A standard stream may be closed.
        return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))
    return False
