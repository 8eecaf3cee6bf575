"""Settings: clerkwell.toml in the home folder, overridden by CLERKWELL_* variables."""

import os
import tomllib
from datetime import date, datetime
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from clerkwell.billing.fields import Model
from clerkwell.billing.law.countries import Law, load_law
from clerkwell.billing.law.settings_check import check_seller
from clerkwell.billing.seller import Seller
from clerkwell.callers import Role
from clerkwell.errors import InvalidInput, NotFound, explain

FILE_NAME = "clerkwell.toml"


def home() -> Path:
    chosen = os.environ.get("CLERKWELL_HOME")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("clerkwell")


def _existing_file(path: Path) -> Path:
    path = home() / path.expanduser()
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


def _url(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        if url.partition("://")[0] not in schemes:
            raise ValueError(f"must start with {schemes[0]}://")
        try:
            _ = urlsplit(url).port
        except ValueError:  # Its own message could quote a password.
            raise ValueError("has a malformed host or port") from None
        return url

    return AfterValidator(check)


HomeFile = Annotated[Path, AfterValidator(_existing_file)]
WebUrl = Annotated[str, _url("https", "http")]
Seconds = Annotated[float, Field(gt=0)]


class Signing(Model):
    certificate: HomeFile | None = None
    password: SecretStr | None = None
    timestamp_url: WebUrl | None = None


class SellerSettings(Seller):
    logo: HomeFile | None = None
    accessible_pdf: bool = False
    pause_days: Annotated[float, Field(gt=0, le=3650)] = 30
    signing: Signing = Signing()

    def today(self) -> date:
        return datetime.now(self.timezone).date()


class Jobs(Model):
    lease_seconds: Seconds = 6
    attempts: Annotated[int, Field(ge=1)] = 10
    time_limit_seconds: Seconds = 900


class Webhooks(Model):
    allow_hosts: list[str] = []
    timeout_seconds: Seconds = 15
    retry_seconds: list[Seconds] = [1, 2, 5, 15, 60, 300, 1800, 7200, 21600, 43200, 86400]


class Oidc(Model):
    issuer: WebUrl
    audience: str
    jwks_url: WebUrl | None = None
    token_url: WebUrl | None = None
    name_claim: str = "sub"
    seller_claim: str = "seller"
    role_claim: str = "role"
    kinds_claim: str = "kinds"
    account_claim: str = "account"
    roles: dict[str, Role] = {}

    @property
    def discovery_url(self) -> str:
        return f"{self.issuer.rstrip('/')}/.well-known/openid-configuration"


class Tls(Model):
    certificate: HomeFile
    key: HomeFile
    client_ca: HomeFile | None = None


class LanguageModel(Model):
    provider: Literal["openai", "anthropic"]  # The protocol: "openai" stands for every compatible server.
    name: Annotated[str, Field(min_length=1)]
    base_url: WebUrl | None = None
    api_key: SecretStr | None = None
    timeout_seconds: Annotated[float, Field(gt=0, le=300)] = 20

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if not self.base_url and not self.api_key:
            raise ValueError("give an api_key, or the base_url of a server that needs none")
        if not (find_spec("pydantic_ai") and find_spec(self.provider)):
            raise ValueError('its client is not installed; run `pip install ".[model]"` in the checkout')
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CLERKWELL_", env_nested_delimiter="__", env_ignore_empty=True, extra="forbid", frozen=True
    )

    database_url: Annotated[str, _url("postgresql", "postgres", "postgresql+psycopg")] | None = None
    redis_url: Annotated[str, _url("redis", "rediss")] | None = None
    toolbox_url: WebUrl | None = None
    public_url: Annotated[WebUrl, AfterValidator(lambda url: url.rstrip("/"))] = "http://127.0.0.1:8000"
    grpc_address: str | None = None
    vies_url: WebUrl | None = None
    jobs: Jobs = Jobs()
    webhooks: Webhooks = Webhooks()
    oidc: Oidc | None = None
    tls: Tls | None = None
    model: LanguageModel | None = None
    seller: list[SellerSettings] = []

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, settings_cls: type[BaseSettings], **sources: PydanticBaseSettingsSource
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return sources["env_settings"], sources["init_settings"]

    @model_validator(mode="after")
    def _sellers_are_sound(self) -> Self:
        if len(self.sellers) < len(self.seller):
            raise ValueError("two sellers have the same id")
        for seller in self.seller:
            check_seller(self.law, seller)
        return self

    @cached_property
    def sellers(self) -> dict[str, SellerSettings]:
        return {seller.id: seller for seller in self.seller}

    @cached_property
    def law(self) -> Law:
        return load_law({path.stem.upper(): _read_toml(path) for path in (home() / "countries").glob("*.toml")})


@cache
def settings() -> Settings:
    path = home() / FILE_NAME
    try:
        return Settings(**(_read_toml(path) if path.exists() else {}))
    except ValidationError as error:
        raise InvalidInput(f"Bad setting in {path} or a CLERKWELL_ variable: {explain(error)}") from None
    except SettingsError as error:
        raise InvalidInput(f"Bad CLERKWELL_ variable: {error}") from None


def override(**values: object) -> None:
    """Change settings for this process and the ones that it starts."""
    os.environ.update({f"CLERKWELL_{name.upper()}": str(value) for name, value in values.items()})
    settings.cache_clear()


def seller_named(seller_id: str | None) -> SellerSettings:
    """That seller or, with no id, the only one."""
    sellers = settings().sellers
    if seller_id in sellers:
        return sellers[seller_id]
    if not sellers:
        raise NotFound(f"There is no [[seller]] in {home() / FILE_NAME}. Run `clerkwell init` and fill it in.")
    if seller_id is not None:
        raise NotFound(f"There is no seller {seller_id!r} in {FILE_NAME}.")
    if len(sellers) > 1:
        raise InvalidInput(f"Say which seller with --seller: {', '.join(sellers)}.")
    return next(iter(sellers.values()))


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise InvalidInput(f"Cannot read {path}: {error}") from None
