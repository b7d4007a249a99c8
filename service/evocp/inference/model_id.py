"""What a model is called: `name:version`, or `name` for whichever version is live."""

import re
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, shorten

FORMULA = "formula"

# No dot and no slash, so a name is always a plain folder inside the store.
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
VERSION = re.compile(r"[1-9][0-9]{0,8}")
NAME_RULE = "up to 40 lower-case letters, digits, '-' and '_', starting with a letter or digit"


class ModelId(NamedTuple):
    name: str
    version: int

    def __str__(self) -> str:
        return f"{self.name}:{self.version}"


def parse_reference(reference: str) -> tuple[str, int | None]:
    """The name and any version in what a user typed."""
    name, colon, version = reference.partition(":")
    if not NAME.fullmatch(name) or (colon and not VERSION.fullmatch(version)):
        detail = f"Unknown model '{shorten(reference)}'. Give a name, such as svr, or svr:3."
        raise EvocpError(ErrorCode.UNKNOWN_MODEL, detail, "model")
    return name, int(version) if colon else None


def tables_id(version: int) -> str:
    """What a reply calls one version of the game's tables."""
    return str(ModelId(FORMULA, version))
