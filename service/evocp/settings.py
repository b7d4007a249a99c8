"""Every setting, read from `EVOCP_` variables. docs/operating.md lists them."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, FilePath, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from evocp.errors import EvocpError, from_validation


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EVOCP_", env_ignore_empty=True, frozen=True)

    store: Path = Path("models")
    rules: Path | None = None
    outcomes: Path | None = None
    auto_fit: bool = True
    default_model: str = "formula"

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=1, ge=1, le=256)
    root_path: str = Field(default="", pattern=r"^(/[A-Za-z0-9._~-]+)*/?$")
    keep_alive_seconds: int = Field(default=620, ge=1)
    stall_seconds: float = Field(default=10, gt=0)
    cors_origins: str = ""

    # A token is validated after its file, which it reads.
    admin_token_file: FilePath | None = None
    admin_token: SecretStr | None = None
    outcome_token_file: FilePath | None = None
    outcome_token: SecretStr | None = None

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    access_log: bool = True

    max_upload_bytes: int = Field(default=32 * 2**20, ge=1)
    max_held_bytes: int = Field(default=384 * 2**20, ge=1)
    job_queue: int = Field(default=8, ge=1)
    job_seconds: float = Field(default=600, gt=0)
    job_memory_mib: int = Field(default=600, ge=1)
    max_outcomes: int = Field(default=2_000_000, ge=1)

    @property
    def stores_outcomes(self) -> bool:
        return bool(self.outcome_token or self.admin_token)

    @field_validator("admin_token", "outcome_token")
    @classmethod
    def _given_or_in_file(cls, given: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        """The token without the space around it. A blank one counts as none."""
        file = info.data.get(f"{info.field_name}_file")
        if given and file:
            raise ValueError("Give the token or its file, not both")
        token = given.get_secret_value() if given else file.read_text("utf-8-sig") if file else ""
        return SecretStr(token.strip()) or None


def read_settings(**overrides: Any) -> Settings:
    """The environment's settings, under the overrides that are not None."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as invalid:
        error = from_validation(invalid)
        variable = f"EVOCP_{error.field}".upper()
        raise EvocpError(error.code, f"Bad setting ({variable}). {error}") from None
