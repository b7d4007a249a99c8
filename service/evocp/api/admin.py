"""Routes that need the admin token."""

import hmac

from fastapi import APIRouter, Request, Response, Security
from fastapi.security import HTTPBearer

from evocp.api.direct import DirectRoute, Handler
from evocp.api.problems import declares
from evocp.errors import ErrorCode, EvocpError
from evocp.settings import Settings

_BEARER = HTTPBearer(scheme_name="admin", description="EVOCP_ADMIN_TOKEN", auto_error=False)


def admin_router(settings: Settings, tag: str) -> APIRouter:
    """A router whose routes check the token before they read anything else."""

    class AdminRoute(DirectRoute):
        def get_route_handler(self) -> Handler:
            handle = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                await _authorize(settings, request)
                return await handle(request)

            return guarded

    return APIRouter(
        route_class=AdminRoute,
        tags=[tag],
        dependencies=[Security(_BEARER)],
        responses=declares(401, 403, 404, 409, 422, 507),
    )


async def _authorize(settings: Settings, request: Request) -> None:
    token = settings.admin_token.get_secret_value().strip() if settings.admin_token else ""
    if not token:
        detail = "Admin routes are closed until the server is started with EVOCP_ADMIN_TOKEN."
        raise EvocpError(ErrorCode.ADMIN_DISABLED, detail)
    given = await _BEARER(request)
    if given is None or not hmac.compare_digest(
        given.credentials.encode("latin-1"), token.encode()
    ):
        raise EvocpError(
            ErrorCode.UNAUTHORIZED, "Send 'Authorization: Bearer <EVOCP_ADMIN_TOKEN>'."
        )
