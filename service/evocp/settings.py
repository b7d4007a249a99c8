"""Every setting, read from `EVOCP_` variables. docs/operating.md lists them."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from evocp.errors import EvocpError, from_validation


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EVOCP_", env_ignore_empty=True, frozen=True)

    store: Path = Path("models")
    rules: Path | None = None
    default_model: str = "formula"

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=1, ge=1, le=256)
    admin_token: SecretStr | None = None
    cors_origins: str = ""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    access_log: bool = True

    max_upload_bytes: int = Field(default=32 * 2**20, ge=1)
    job_queue: int = Field(default=8, ge=1)
    job_seconds: float = Field(default=600, gt=0)


def read_settings(**overrides: Any) -> Settings:
    """The environment's settings, under the overrides that are not None."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as invalid:
        error = from_validation(invalid)
        variable = f"EVOCP_{error.field}".upper()
        raise EvocpError(error.code, f"Bad setting ({variable}). {error}") from None
