"""The options and checks that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from evocp.errors import ErrorCode, EvocpError
from evocp.files import refuse_overwriting
from evocp.game.search_strings import Language
from evocp.game.tables import BUILT_IN, FILES
from evocp.settings import Settings, read_settings
from evocp.store.registry import Registry, open_registry
from evocp.store.versions import Store

StoreOption = Annotated[Path | None, Option(help="The model store.", show_default="./models")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
ForceOption = Annotated[bool, Option("--force", help="Make it live even if the gate refuses it.")]
EncodingOption = Annotated[
    str | None, Option(help="The file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
]
LanguageOption = Annotated[
    Language | None, Option(help="The game's language, for search strings.", show_default="en")
]
LevelCapOption = Annotated[
    float | None, Option(help="Rank up to this level, from 40 to 51.", show_default="50")
]
UrlOption = Annotated[str, Option(help="Ask the service at this address.", show_default=False)]


def open_store(store: Path | None, *, must_exist: bool = False) -> tuple[Settings, Registry]:
    settings = read_settings(store=store)
    if must_exist and not settings.store.is_dir():
        raise EvocpError(ErrorCode.NOT_FOUND, f"There is no model store at {settings.store}.")
    return settings, open_registry(settings)


def open_local(url: str, store: Path | None) -> Registry | None:
    """The store's models and tables, unless the service at `url` is to answer."""
    if url:
        refuse_unused("with --url, since the service has its own", store=store)
    return None if url else open_store(store)[1]


def refuse_unused(reason: str, **options: object) -> None:
    """Refuse any of `options` that was given, since it would have no effect."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise BadParameter(f"--{name.replace('_', '-')} has no effect {reason}.")


def guard_inputs(out: Path, settings: Settings, *inputs: Path | None) -> None:
    """Besides `inputs`, a command reads the game's tables and the store."""
    tables = [(settings.rules or BUILT_IN) / name for name in FILES]
    refuse_overwriting(
        out, [*inputs, *tables, *Store(settings.store, outcomes=settings.outcomes).files()]
    )


@contextmanager
def needing_plots() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        detail = f"The HTML page needs {error.name}. In evocp's folder, run: pip install '.[plots]'"
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail) from error
