"""Settings, read from `BACHOT_*` environment variables and checked at start-up."""

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from app.core.errors import Invalid

PREFIX = "BACHOT_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    database_url: SecretStr | None = None
    data_dir: Path = Field(default_factory=lambda: user_data_path("bachot", appauthor=False))
    pool_size: int = Field(10, ge=2, le=500)

    public_url: str | None = Field(None, pattern=r"^https?://[^/\s?#@]+/?$")

    revision_policy: str = "raw-ucb"
    mastery_policy: str = "flut-e"
    policy_parameters: dict[str, dict[str, Any]] = {}
    priors: bool = True
    longest_topic_run: int = Field(5, ge=1)
    old_after_days: float = Field(30, gt=0, le=36_500)

    @field_validator("database_url")
    @classmethod
    def _is_postgres(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgres://", "postgresql://")):
            raise ValueError("must start with postgres:// or postgresql://")
        return url


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Values are left out: one of them holds a password.
        faults = (f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise Invalid("bad_setting", "; ".join(faults)) from None
    except SettingsError:
        raise Invalid("bad_setting", f"{PREFIX}POLICY_PARAMETERS is not valid JSON") from None
