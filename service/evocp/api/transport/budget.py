"""Bounding the memory that requests in flight hold between them."""

from starlette.types import Scope

from evocp.errors import ErrorCode, EvocpError

NEGLIGIBLE_BYTES = 2**16
"""A connection's own buffers take this much, so no request is refused for holding as little."""

_CLAIMS_KEY = "evocp.claims"


class Budget:
    """Only the event loop uses it, so it needs no lock."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.held = 0

    def hold(self, scope: Scope, size: int) -> None:
        """Make `size` bytes a request's share until `release`, or refuse it.

        A request that is alone is never refused, since trying again could not help it.
        """
        if size <= NEGLIGIBLE_BYTES:
            return
        claims: dict[Budget, int] = scope.setdefault(_CLAIMS_KEY, {})
        others = self.held - claims.get(self, 0)
        if others and others + size > self._capacity:
            detail = "The server is busy with other large requests. Try again in a few seconds."
            raise EvocpError(ErrorCode.OVERLOADED, detail)
        claims[self], self.held = size, others + size


def release(scope: Scope) -> None:
    """Give back a request's share of every budget."""
    if _CLAIMS_KEY in scope:
        for budget, size in scope.pop(_CLAIMS_KEY).items():
            budget.held -= size
