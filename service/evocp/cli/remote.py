"""Calling a running service."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from evocp.errors import ErrorCode, EvocpError

if TYPE_CHECKING:
    import httpx

    from evocp.inference.profile import Species


def call(
    method: str,
    url: str,
    path: str,
    timeout: float = 300,
    params: Mapping[str, Any] = {},
    **request: Any,
) -> "httpx.Response":
    """A successful response from evocp. Anything else is an EvocpError."""
    import httpx  # Loaded late: most commands call no service.

    request["params"] = {name: value for name, value in params.items() if value is not None}
    try:
        # A proxy set for the internet cannot reach this machine's own service.
        is_local = httpx.URL(url).host in ("127.0.0.1", "localhost", "::1")
        response = httpx.request(
            method, url.rstrip("/") + path, timeout=timeout, trust_env=not is_local, **request
        )
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise EvocpError(ErrorCode.NOT_FOUND, f"Cannot reach {url}: {error}") from error
    if "x-request-id" in response.headers and response.is_success:
        return response
    try:
        problem = response.json()
        refusal = EvocpError(ErrorCode(problem["code"]), problem["detail"])
    except (ValueError, LookupError, TypeError):
        detail = f"{url} answered {response.status_code}, and not as evocp would."
        refusal = EvocpError(ErrorCode.NOT_FOUND, detail)
    raise refusal


def species_at(url: str, name: str, language: str | None = None) -> "Species":
    species: Species = call("GET", url, species_path(name), params={"language": language}).json()
    return species


def species_path(name: str) -> str:
    return f"/v1/species/{quote(name, safe='')}"
