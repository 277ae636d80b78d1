"""The operator's settings, from the environment."""

from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Environment(BaseSettings):
    """Each field is read from the variable of the same name in capitals."""

    model_config = SettingsConfigDict(frozen=True, env_ignore_empty=True, extra="ignore")

    github_app_id: str | None = None
    github_app_private_key: SecretStr | None = None
    github_webhook_secret: SecretStr | None = None
    github_api_url: str = "https://api.github.com"
    github_token: SecretStr | None = None

    gitlab_url: str = "https://gitlab.com"
    gitlab_token: SecretStr | None = None
    gitlab_webhook_secret: SecretStr | None = None

    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    bbj_bot_model: str = "claude-sonnet-5-6"
    bbj_bot_model_concurrency: int = Field(default=8, ge=1)
    bbj_bot_tokens_per_pull_request: int = Field(default=500_000, ge=0)
    bbj_bot_tokens_per_day: int = Field(default=5_000_000, ge=0)

    port: int = 8000
    database_url: SecretStr | None = None
    bbj_home: Path | None = None
    bbj_bot_data_dir: Path = Field(default_factory=lambda: Path.home() / ".local/share/bbj-bot")
    bbj_bot_api_token: SecretStr | None = None
