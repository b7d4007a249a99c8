"""Running the same Python loops as they are, or compiled by Numba.

Loading Numba takes as long as a few hundred Pokémon take without it. So a process runs the loops
uncompiled until they have seen that many rows, and a server compiles them before it is ready.
"""

import hashlib
import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent
_ROWS_WITHOUT_NUMBA = 500

_unregistered: list[Callable[..., Any]] = []
_entry_points: list[Callable[..., Any]] = []
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_lock = threading.Lock()
_rows_seen = 0

logger = logging.getLogger(__name__)


def loop(function: _Function) -> _Function:
    """Marks a function that compiled code may call. It stays an ordinary function."""
    _unregistered.append(function)
    return function


def entry_point(function: _Function) -> _Function:
    """Marks a loop that Python calls, with an array of rows as its first argument.

    It is compiled once, for the types that its annotations name. An array's annotation carries an
    example, as those in `evocp.arrays` do.
    """
    _entry_points.append(function)

    @wraps(function)
    def run(*arguments: Any) -> Any:
        return (_compiled.get(function) or _choose(function, len(arguments[0])))(*arguments)

    return cast(_Function, run)


def compile_loops() -> None:
    """Compile every entry point that has been imported, or load it from the cache."""
    for function in _entry_points:
        _choose(function, _ROWS_WITHOUT_NUMBA)


def record_type(fields: type) -> np.dtype[Any]:
    """The NumPy record whose fields are a class's annotations."""
    return np.dtype((np.record, np.dtype(list(fields.__annotations__.items()), align=True)))


def _choose(function: Callable[..., Any], rows: int) -> Callable[..., Any]:
    global _rows_seen
    _rows_seen += rows
    if _rows_seen < _ROWS_WITHOUT_NUMBA:
        return function
    with _lock:
        if function not in _compiled:
            _compiled[function] = _compile(function)
    return _compiled[function]


def _compile(function: Callable[..., Any]) -> Any:
    numba: Any = import_module("numba")

    while _unregistered:
        numba.extending.register_jitable(error_model="numpy")(_unregistered.pop())
    signature = tuple(
        numba.typeof(hint.__metadata__[0] if hasattr(hint, "__metadata__") else hint())
        for name, hint in function.__annotations__.items()
        if name != "return"
    )
    options = {"nogil": True, "error_model": "numpy"}
    # The setting is the whole process's, which may use Numba for work of its own.
    theirs = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{LoopCache.__name__}"
    try:
        for LoopCache.folder in _cache_folders(function):
            with suppress(OSError):  # What it holds is for another processor, and it is read-only.
                return numba.njit([signature], cache=True, **options)(function)
        return numba.njit([signature], **options)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = theirs


def _cache_folders(function: Callable[..., Any]) -> Iterator[Path]:
    """The folders that hold `function` compiled, and then those that can.

    Numba reads its cache with pickle, so it lies with the code, or in the user's own folder.
    """
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    name = f"{function.__name__}-{_source_stamp(function)}"
    folders = [_PACKAGE / "__pycache__" / name, users / "evocp" / name]
    yield from (folder for folder in reversed(folders) if os.access(folder, os.R_OK))
    _announce_compiling()
    for outdated in set(folders[0].parent.glob(f"{function.__name__}-*")) - {folders[0]}:
        shutil.rmtree(outdated, ignore_errors=True)
    for folder in filter(Path.is_absolute, folders):
        with suppress(OSError):
            folder.mkdir(0o755, parents=True)
            yield folder


@cache
def _announce_compiling() -> None:
    logger.info("Compiling evocp's loops. That takes some seconds, and the result is kept.")


def _source_stamp(function: Callable[..., Any]) -> str:
    """Numba would notice a change only in the function's own file, and not in those it calls."""
    files = [*_PACKAGE.glob("game/*.py"), *_PACKAGE.glob("inference/**/*.py"), Path(__file__)]
    digest = hashlib.sha256()
    for file in [*sorted(files), Path(function.__code__.co_filename)]:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


class LoopCache:
    """A Numba cache locator for `folder`. Unlike Numba's own, it reads one that is read-only."""

    folder: ClassVar[Path]

    @classmethod
    def from_function(cls, function: object, file: str) -> "LoopCache":
        return cls()

    def get_cache_path(self) -> str:
        return str(self.folder)

    def ensure_cache_path(self) -> None:
        """`_cache_folders` has."""

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return f"boundscheck{os.environ.get('NUMBA_BOUNDSCHECK', '0')}"
