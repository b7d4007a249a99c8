"""A model's state.json: which version is live, and which have been."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from evocp.errors import ErrorCode, EvocpError
from evocp.files import write_whole
from evocp.store.manifest import Record

STATE = "state.json"
_REMEMBERED = 1_000

Action = Literal["promoted", "forced", "automatic", "rolled_back"]


class LiveChange(Record):
    """A version that went live."""

    version: int
    action: Action = Field(
        description="`forced` is a promotion that the gate would have refused, and `automatic` one "
        "that the service made when the game's tables drifted."
    )
    time: datetime | None = Field(description="Null where the store did not record it.")


class Pointer(BaseModel):
    promoted: list[int]
    """What a rollback goes back through, the live version last."""
    history: list[LiveChange] = []

    @property
    def has_gone_back(self) -> bool:
        """Whether an operator has put an earlier version in the live one's place."""
        if not self.history or self.history[-1].version != self.promoted[-1]:
            return False
        last = self.history[-1]
        was_live_before = last.version in self.promoted[:-1]
        return last.action == "rolled_back" or (last.action == "forced" and was_live_before)

    def moved(self, promoted: list[int], action: Action) -> "Pointer":
        now = datetime.now(UTC).replace(microsecond=0)
        change = LiveChange(version=promoted[-1], action=action, time=now)
        history = [*self.history, change]
        return Pointer(promoted=promoted[-_REMEMBERED:], history=history[-_REMEMBERED:])

    def save(self, folder: Path) -> None:
        write_whole(folder / STATE, [self.model_dump_json().encode(), b"\n"])


def read_pointer(folder: Path) -> Pointer | None:
    try:
        pointer = Pointer.model_validate_json((folder / STATE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError) as error:
        raise damaged_pointer(folder.name, "unreadable") from error
    return pointer if pointer.history else undated(pointer.promoted)


def undated(promoted: list[int]) -> Pointer:
    """Format 1 kept the promotions, without their times."""
    history = [LiveChange(version=version, action="promoted", time=None) for version in promoted]
    return Pointer(promoted=promoted, history=history)


def damaged_pointer(name: str, how: str) -> EvocpError:
    detail = f"The {STATE} of {name} is {how}. Promote a version to rewrite it."
    return EvocpError(ErrorCode.MODEL_UNAVAILABLE, detail)
