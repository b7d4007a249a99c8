"""The one exception that evocp raises on purpose, and the stable codes that it carries."""

import errno
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError

# With the characters that turn the direction of the text around.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PLAINER = {"extra_forbidden": "Unknown field", "dict_type": "Input should be an object"}


class ErrorCode(StrEnum):
    """What went wrong. Codes are stable; the wording of `detail` is not."""

    INVALID_JSON = "invalid_json"
    INVALID_REQUEST = "invalid_request"
    INVALID_FILE = "invalid_file"
    TOO_LARGE = "too_large"
    UNSUPPORTED_ENCODING = "unsupported_encoding"
    OVERLOADED = "overloaded"

    UNKNOWN_SPECIES = "unknown_species"
    AMBIGUOUS_SPECIES = "ambiguous_species"
    UNSUPPORTED_SPECIES = "unsupported_species"
    IMPOSSIBLE_POKEMON = "impossible_pokemon"
    INVALID_EVOLUTION = "invalid_evolution"
    MISSING_FIELD = "missing_field"

    UNKNOWN_MODEL = "unknown_model"
    MODEL_UNAVAILABLE = "model_unavailable"
    CONFLICT = "conflict"
    PROMOTION_REFUSED = "promotion_refused"
    READ_ONLY_STORE = "read_only_store"
    STORE_FAILURE = "store_failure"

    INVALID_RECIPE = "invalid_recipe"
    TRAINING_FAILED = "training_failed"
    UNKNOWN_JOB = "unknown_job"
    QUEUE_FULL = "queue_full"

    UNAUTHORIZED = "unauthorized"
    ADMIN_DISABLED = "admin_disabled"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    INTERNAL_ERROR = "internal_error"


class EvocpError(Exception):
    """A failure that the user can act on. `field` names the input at fault, if one is."""

    def __init__(self, code: ErrorCode, detail: str, field: str | None = None) -> None:
        super().__init__(code, detail, field)
        self.code = code
        self.detail = detail
        self.field = field

    def __str__(self) -> str:
        return self.detail


def is_out_of_descriptors(error: BaseException | None) -> bool:
    """Whether `error` came of having no file descriptor left, which is no fault of any file's."""
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        return True
    return error is not None and is_out_of_descriptors(error.__cause__)


def from_validation(error: "ValidationError") -> EvocpError:
    """Pydantic's findings as one message. The input is left out: it may be huge, or NaN."""
    if error.error_count() > 1000:  # Listing them would cost more than finding them did.
        return EvocpError(ErrorCode.INVALID_REQUEST, f"{error.error_count():,} fields are invalid.")
    return from_findings(
        error.errors(include_url=False, include_context=False, include_input=False)
    )


def from_findings(findings: Sequence[Mapping[str, Any]]) -> EvocpError:
    """The first few of pydantic's findings, each with its `type`, `loc` and `msg`."""
    findings = findings[:5]
    if findings[0]["type"] == "json_invalid":
        return EvocpError(ErrorCode.INVALID_JSON, f"{findings[0]['msg']}.")
    code = ErrorCode.TOO_LARGE if findings[0]["type"] == "too_long" else ErrorCode.INVALID_REQUEST
    fields = [".".join(shorten(str(part)) for part in found["loc"]) for found in findings]
    sentences = []
    for field, found in zip(fields, findings, strict=True):
        reason = _PLAINER.get(found["type"]) or found["msg"].removeprefix("Value error, ")
        sentences.append(f"{field}: {reason}." if field else f"{reason}.")
    return EvocpError(code, " ".join(sentences), fields[0] or None)


def printable(text: str, keep: str = "") -> str:
    """`text`, with each character that a terminal would obey, but those to `keep`, spelt out.

    The spelling is JSON's, so JSON stays valid and means the same.
    """
    return _CONTROL.sub(lambda one: one[0] if one[0] in keep else f"\\u{ord(one[0]):04x}", text)


def shorten(text: str, limit: int = 60) -> str:
    """A user's text, cut to a length that is fit to quote."""
    text = text if len(text) <= limit else text[:limit] + "…"
    return printable(text.encode(errors="replace").decode())


def listing_some(names: Sequence[str], most: int) -> str:
    """`A, B and 3 more`."""
    more = [f"{len(names) - most} more"] if len(names) > most else []
    return listing([*names[:most], *more], "and")


def listing(items: Iterable[object], last: str = "or") -> str:
    """'a, b or c'."""
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final
