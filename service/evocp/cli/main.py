"""The `evocp` command."""

import gc
import io
import logging
import os
import sys
from collections import Counter
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from evocp.errors import EvocpError, printable

_COMMANDS = [
    *("serve", "predict", "species", "ranks", "candidates"),
    *("train", "evaluate", "report", "study"),
    *("models", "outcomes", "monitor", "rules", "health"),
]
_REPEATABLE = {"--set"}


class _LazyGroup(TyperGroup):
    """Imports only the command that is run, so that each starts quickly."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [*_COMMANDS, *self.commands]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            return super().get_command(ctx, cmd_name)
        module = import_module(f"evocp.cli.{cmd_name}_command")
        if not (own := getattr(module, "app", None)):
            own = typer.Typer(add_completion=False)
            own.command()(getattr(module, cmd_name))
        command = typer.main.get_command(own)
        command.name = cmd_name
        return command

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Of an option that is given twice, Typer would drop the first."""
        given = Counter(word.partition("=")[0] for word in args if word.startswith("--"))
        for option in given.keys() - _REPEATABLE:
            if given[option] > 1:
                ctx.fail(f"{option} is given more than once.")
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=_LazyGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version  # Loaded late: it is slow to import.

        print(f"evocp {version('evocp')}")
        raise typer.Exit


@app.callback()
def evocp(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Predicts a Pokémon GO creature's Combat Power (CP) after evolution."""


@app.command()
def openapi() -> None:
    """Print the service's OpenAPI schema."""
    from evocp.api.app import create_app
    from evocp.cli.output import print_json

    print_json(create_app().openapi())


@app.command("compile")
def compile_all() -> None:
    """Compile evocp's loops now, so that an install that is then made read-only never has to."""
    import evocp.outcomes.monitor  # noqa: F401  # It imports every loop.
    from evocp.compiling import compile_loops

    compile_loops()


def main() -> None:
    gc.set_threshold(50_000)  # An import or a block of rows makes far more than the usual 700.
    # The matrices here are small. BLAS threads would only slow them, and vary their last digits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Redirected output on Windows has a code page, which lacks characters such as ♀.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("evocp").setLevel(logging.INFO)
    try:
        app(prog_name="evocp")
    except EvocpError as error:
        sys.exit(printable(f"Error: {error}", keep="\n"))
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        sys.exit(printable(f"Error: {subject}{error.strerror or error}."))
