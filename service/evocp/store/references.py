"""Model names, and references of the form `name` or `name:version`."""

import re

from evocp.errors import ErrorCode, EvocpError, shorten

# No dot and no slash, so a name is always a plain folder inside the store.
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
VERSION = re.compile(r"[1-9][0-9]{0,8}")
NAME_RULE = "up to 40 lower-case letters, digits, '-' and '_', starting with a letter or digit"


def parse_reference(reference: str) -> tuple[str, int | None]:
    name, colon, version = reference.partition(":")
    if not NAME.fullmatch(name) or (colon and not VERSION.fullmatch(version)):
        detail = f"Unknown model '{shorten(reference)}'. Give a name, such as svr, or svr:3."
        raise EvocpError(ErrorCode.UNKNOWN_MODEL, detail, "model")
    return name, int(version) if colon else None
