"""The `evocp` command."""

import logging
import os
import sys

import typer

from evocp.cli import evaluate, models, operate, pages, predict, rules, train
from evocp.errors import EvocpError

app = typer.Typer(
    help="Predicts a Pokémon GO creature's Combat Power (CP) after evolution.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    operate.serve,
    predict.predict,
    train.train,
    evaluate.evaluate,
    pages.report,
    pages.study,
    operate.openapi,
    operate.health,
):
    app.command()(command)
app.add_typer(models.app, name="models")
app.add_typer(rules.app, name="rules")


def main() -> None:
    # The matrices here are small. BLAS threads would only slow them, and vary their last digits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("evocp").setLevel(logging.INFO)
    try:
        app(prog_name="evocp")
    except EvocpError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {subject}{error.strerror or error}.")
