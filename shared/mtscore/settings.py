"""Where the store and the broker are. The one source of settings for every process."""

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from mtscore.errors import InputError

_PREFIX = "MTSCORE_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    db: SecretStr = Field(default_factory=lambda: SecretStr(str(user_data_path("mtscore") / "store.sqlite")))
    """A SQLite file, or a PostgreSQL URL."""
    broker: SecretStr | None = None
    """A Redis URL. Without one, jobs run in the process that submits them."""
    lease_seconds: float = Field(default=30, ge=1, le=3600)
    """How long a silent process keeps its shard or upload."""
    flower_auth: SecretStr | None = None
    """USER:PASSWORD for Flower."""
    serve_token: SecretStr | None = None
    """The bearer token that `mtscore serve` asks of every request."""

    @classmethod
    def load(cls, **options: object) -> "Settings":
        """The environment's settings, overridden by the options that are not None."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})  # type: ignore[arg-type]
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"{_PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}.") from None

    def as_environment(self) -> dict[str, str]:
        """For a child process. Unlike its arguments, its environment is hidden from other users."""
        plain = {name: value.get_secret_value() if isinstance(value, SecretStr) else value for name, value in self}
        return {f"{_PREFIX}{name.upper()}": str(value) for name, value in plain.items() if value is not None}
