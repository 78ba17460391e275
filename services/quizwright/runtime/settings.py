"""Every setting. Each is read from the environment variable QUIZWRIGHT_<NAME>."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    DirectoryPath,
    Field,
    FilePath,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from quizwright.errors import InvalidArgument


class KafkaSettings(BaseModel, extra="forbid"):
    servers: str
    topic_prefix: str = "quizwright"
    partitions: PositiveInt = 12
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    username: str | None = None
    password: SecretStr | None = None
    ca_file: FilePath | None = None
    certificate_file: FilePath | None = None
    key_file: FilePath | None = None

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        if self.security_protocol.startswith("SASL") != bool(self.username and self.password):
            raise ValueError("a username and a password go with a SASL security_protocol, and only with one")
        if (self.ca_file or self.certificate_file) and not self.security_protocol.endswith("SSL"):
            raise ValueError("certificates need the security_protocol SSL or SASL_SSL")
        return self


class TlsSettings(BaseModel, extra="forbid"):
    ca_file: FilePath
    certificate_file: FilePath
    key_file: FilePath


class ModelServer(BaseModel, extra="forbid"):
    url: HttpUrl
    api_key: SecretStr | None = None


class PanelMember(ModelServer):
    model: str


class Generator(BaseModel, extra="forbid"):
    model: str
    url: HttpUrl | None = None
    """Of an OpenAI-compatible server. Without one, the model runs in this process."""
    api_key: SecretStr | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="QUIZWRIGHT_", env_nested_delimiter="__", env_ignore_empty=True)

    data: Path = Field(default_factory=lambda: Path.home() / ".quizwright")
    database_url: SecretStr | None = None
    api_key: SecretStr | None = None

    model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    vllm: ModelServer | None = None
    judge_model: str | None = None
    judge_vllm: ModelServer | None = None
    judge_openai: ModelServer | None = None
    panel: dict[str, PanelMember] = {}
    rubrics: DirectoryPath | None = None
    calibration: FilePath | None = None
    generators: dict[str, Generator] = {}
    corpora: dict[str, str] = {}
    promotion_questions: int = Field(16, ge=0, le=1000)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    grpc_port: int = Field(0, ge=0, le=65535)
    metrics_port: int = Field(0, ge=0, le=65535)
    peers: dict[str, str] = {}
    service_token: SecretStr | None = None
    tls: TlsSettings | None = None
    calls_per_service: PositiveInt = 1024

    kafka: KafkaSettings | None = None
    lease_seconds: PositiveFloat = 30
    job_attempts: PositiveInt = 8
    retry_seconds: PositiveFloat = 5
    released_jobs_per_tenant: PositiveInt = 4
    pending_jobs_per_tenant: PositiveInt = 2000

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @model_validator(mode="after")
    def _the_judge_has_one_server_of_its_own(self) -> Self:
        servers = [server for server in (self.judge_vllm, self.judge_openai) if server]
        if len(servers) > 1:
            raise ValueError("judge_vllm and judge_openai cannot both be set")
        # Reached this way, the judge would go without the blank adapter that keeps teachers' adapters from it.
        if self.vllm and any(str(each.url).startswith(str(self.vllm.url)) for each in [*servers, *self.panel.values()]):
            raise ValueError("to judge on the generator's vLLM, leave judge_vllm and judge_openai unset")
        return self

    @property
    def adapters(self) -> Path:
        return self.data / "adapters"

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data / 'quizwright.db'}"


def unknown_variables() -> list[str]:
    """A misspelt name would otherwise leave its default in force without a word."""
    known = {*Settings.model_fields, "url", "idempotency_key"}
    ours = [name for name in os.environ if name.startswith("QUIZWRIGHT_")]
    return [name for name in ours if name.removeprefix("QUIZWRIGHT_").split("__")[0].lower() not in known]


def load_settings(**given: Any) -> Settings:
    try:
        return Settings(**given)
    except ValidationError as invalid:
        # Only the name and the reason: the value may be a secret.
        first = invalid.errors()[0]
        name = "__".join(map(str, first["loc"])).upper()
        which = f"QUIZWRIGHT_{name} is" if name else "the settings are"
        raise InvalidArgument(f"{which} not valid: {first['msg'].removeprefix('Value error, ')}") from None
