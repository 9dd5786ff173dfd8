"""Settings, all from environment variables. docs/deployment.md describes each."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from models.errors import BadInput

MB = 1024 * 1024


def _web_address(url: str) -> str:
    url = url.strip().rstrip("/")
    if not url.startswith(("http://", "https://")):
        raise ValueError("it must start with http:// or https://")
    return url


def _token(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("it holds characters that no token has")
    return SecretStr(text)


def _broker_address(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("redis://", "rediss://")):
        raise ValueError("it must read redis://:PASSWORD@HOST:PORT/0")
    return url


WebAddress = Annotated[str, AfterValidator(_web_address)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WYTHE_", env_ignore_empty=True, populate_by_name=True, frozen=True
    )

    speckle_url: WebAddress | None = Field(default=None, validation_alias="SPECKLE_URL")
    speckle_token: Annotated[SecretStr, AfterValidator(_token)] | None = Field(
        default=None, validation_alias="SPECKLE_TOKEN"
    )
    speckle_app_id: str | None = Field(default=None, validation_alias="SPECKLE_APP_ID")
    speckle_app_secret: SecretStr | None = Field(
        default=None, validation_alias="SPECKLE_APP_SECRET"
    )

    home: Path = Field(default_factory=lambda: Path.home() / ".wythe")
    database_url: SecretStr | None = None
    broker_url: Annotated[SecretStr, AfterValidator(_broker_address)] | None = None
    public_url: WebAddress | None = None
    secret_key: SecretStr | None = None
    metrics_token: SecretStr | None = None

    poll_s: float = Field(default=15, gt=0)  # how often a model is asked for new versions
    lease_s: float = Field(default=20, gt=0)  # how long a silent worker keeps its job
    backoff_s: float = Field(default=2, gt=0)  # the first wait after a passing fault; it doubles
    doubt_s: float = Field(default=15, ge=0)  # the wait before looking for a version that may exist
    settle_s: float = Field(default=20, ge=0)  # the quiet that ends a burst of decisions
    role_s: float = Field(default=60, gt=0)  # how long Speckle's word on a role is trusted
    job_timeout_s: float = Field(default=3600, gt=0)
    max_crashes: int = Field(default=3, ge=1)
    max_setbacks: int = Field(default=8, ge=1)
    upload_mb: int = Field(default=4096, gt=0)
    cache_mb: int = Field(default=2048, ge=0)
    keep_days: int = Field(
        default=30, ge=1, le=36_500
    )  # for uploads, jobs' files and unused cache entries

    @property
    def is_embedded(self) -> bool:
        return self.broker_url is None

    @property
    def cache(self) -> Path:
        return self.home / "cache"

    @property
    def scratch(self) -> Path:
        return self.home / "scratch"


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = str(error["loc"][0]).upper()
        variable = name if name.startswith("SPECKLE_") else f"WYTHE_{name}"
        reason = error["msg"].removeprefix("Value error, ")
        raise BadInput(f"The setting {variable} cannot be used: {reason}.") from None
