"""evocp serve, health and openapi"""

from typing import Annotated

from typer import Option

from evocp.cli.options import JsonOption, StoreOption
from evocp.cli.output import print_json

_OWN_ADDRESSES = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(
    host: Annotated[str | None, Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, Option(show_default="8000")] = None,
    workers: Annotated[int | None, Option(help="Processes.", show_default="1")] = None,
    store: StoreOption = None,
) -> None:
    """Run the service, first training any starter model that the store lacks."""
    from evocp.api.server import serve
    from evocp.settings import read_settings

    serve(read_settings(host=host, port=port, workers=workers, store=store))


def health(
    url: Annotated[str | None, Option(show_default="where `serve` listens")] = None,
    as_json: JsonOption = False,
) -> None:
    """Exit with 0 if the service is ready."""
    from evocp.cli.remote import call
    from evocp.settings import read_settings

    if url is None:
        settings = read_settings()
        host = _OWN_ADDRESSES.get(settings.host, settings.host)
        url = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
    status = call("GET", url, "/health/ready", timeout=5).json()
    if as_json:
        print_json(status)
    else:
        print(f"{url} is ready.")


def openapi() -> None:
    """Print the service's OpenAPI schema."""
    from evocp.api.app import create_app
    from evocp.settings import read_settings

    print_json(create_app(read_settings()).openapi())
