"""evocp serve"""

from typing import Annotated

from typer import Option

from evocp.api.server import run_server
from evocp.cli.options import StoreOption
from evocp.settings import read_settings


def serve(
    host: Annotated[str | None, Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, Option(show_default="8000")] = None,
    workers: Annotated[int | None, Option(help="Processes.", show_default="1")] = None,
    store: StoreOption = None,
) -> None:
    """Run the service, first training any starter model that the store lacks."""
    run_server(read_settings(host=host, port=port, workers=workers, store=store))
