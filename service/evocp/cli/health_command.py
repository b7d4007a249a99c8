"""evocp health"""

from typing import Annotated

from typer import Option

from evocp.cli.output import print_json
from evocp.cli.remote import call
from evocp.settings import read_settings

_OWN_ADDRESSES = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def health(
    url: Annotated[str | None, Option(show_default="where `serve` listens")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Exit with 0 if the service is ready."""
    if url is None:
        settings = read_settings()
        host = _OWN_ADDRESSES.get(settings.host, settings.host)
        url = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
    status = call("GET", url, "/health/ready", timeout=5).json()
    if as_json:
        print_json(status)
    else:
        print(f"{url} is ready.")
