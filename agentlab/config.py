"""Settings: flags, then the environment, then `agentlab.toml`."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from agentlab.errors import UserError
from agentlab.resources import SETTINGS_FILE, read_text

Role = Literal["planner", "researcher", "writer", "analyst", "judge"]
ROLES: tuple[Role, ...] = get_args(Role)
Language = Literal["fr", "en"]
OptionsT = TypeVar("OptionsT", bound=BaseModel)


def _word(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value.strip().lower() if isinstance(value, str) else value


_AnyCase = BeforeValidator(_word)
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseSettings):
    """Each description is the comment that `init` writes above the value."""

    model_config = SettingsConfigDict(
        env_prefix="AGENTLAB_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
    )

    impl: Annotated[str, _AnyCase] = Field(default="main", description="Orchestrator: main or adk.")
    parallel: int = Field(
        default=4, ge=1, le=256, description="Most model calls in flight per dossier."
    )
    synthesis: Annotated[Literal["sections", "single"], _AnyCase] = Field(
        default="sections", description="Write the sections side by side, or in a single call."
    )
    prefetch: Annotated[Literal["on", "off"], _AnyCase] = Field(
        default="on", description="Give each sub-agent its best passages in its first message."
    )
    max_turns: int = Field(
        default=6, ge=1, description="Model calls after which an agent must answer."
    )
    lang: Annotated[Language, _AnyCase] = Field(
        default="fr", description="Language of a sales report."
    )
    executor: Annotated[str, _AnyCase] | None = Field(
        default=None,
        description="Where the analyst's code runs. Unset: builtin on Gemini, local elsewhere.",
        examples=["container"],
    )
    output_root: Path = Field(default=Path("sorties"), description="Where new run folders go.")
    budget: _Positive | None = Field(
        default=None,
        description="Cap in USD on one command. Unset: its default cap.",
        examples=[0.5],
    )
    token_budget: int = Field(
        default=2_000_000, ge=1, description="Cap in tokens on the models that have no known price."
    )
    requests_per_minute: int | None = Field(
        default=None, ge=1, description="Limit per model. Unset: none.", examples=[60]
    )
    tokens_per_minute: int | None = Field(
        default=None,
        ge=1,
        description="Limit on input tokens per model. Unset: none.",
        examples=[250_000],
    )
    timeout_s: _Positive = Field(default=300, description="Time allowed to one model call.")
    retry_wait_s: _Positive = Field(
        default=0.5, description="First wait after a fault; it then doubles."
    )
    sim_speed: _Positive = Field(default=10, description="Speed of the simulator; 1 is real time.")
    model: dict[Role, Annotated[str, Field(min_length=1)]] = Field(
        default={}, description="Model per role: NAME for Gemini, or PROVIDER:NAME."
    )
    thinking: dict[Role, Annotated[str, _AnyCase]] = Field(
        default={}, description="Thinking level per role; 'default' leaves it to the model."
    )
    plugins: dict[str, dict[str, Any]] = Field(default={}, description="One table per plugin.")

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _settings_file())

    def plugin_options(self, name: str, schema: type[OptionsT]) -> OptionsT:
        """The `[plugins.NAME]` table, checked against the plugin's own schema."""
        try:
            return schema.model_validate(self.plugins.get(name, {}))
        except ValidationError as error:
            raise UserError(
                f"Setting plugins.{name}.{first_problem(error)}.",
                hint=f"Correct [plugins.{name}] in {SETTINGS_FILE}.",
            ) from error


def load_settings(**flags: object) -> Settings:
    """Settings with these flags on top; a flag that is None was not given."""
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**given)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        if name in given and not isinstance(given[name], dict):
            flag = "--" + name.replace("_", "-")
            hint = f"Pass another value to {flag}."
        else:
            hint = f"Correct it in {SETTINGS_FILE}, or in AGENTLAB_{name.upper()} if that is set."
        raise UserError(f"Setting {first_problem(error)}.", hint=hint) from error
    except SettingsError as error:
        raise UserError(
            f"Unreadable environment variable: {error}.",
            hint="Name one role at a time, as in AGENTLAB_MODEL__WRITER=NAME.",
        ) from error


def first_problem(error: ValidationError) -> str:
    """Where a validation failed and why, on one line, without echoing a possible secret."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    reason = "unknown name" if problem["type"] == "extra_forbidden" else problem["msg"]
    return f"{place}: {reason[0].lower()}{reason[1:]}" if place else reason


def by_role(flag: str, assignments: Iterable[str] | None) -> dict[Role, str]:
    """Read `ROLE=VALUE` flags; the role `all` sets every role."""
    values: dict[Role, str] = {}
    for assignment in assignments or ():
        name, _, value = (part.strip() for part in assignment.partition("="))
        roles = [role for role in ROLES if name.lower() in (role, "all")]
        if not roles or not value or "," in value:
            raise UserError(
                f"{flag} {assignment!r} is not one ROLE=VALUE.",
                hint=f"The roles are {', '.join(ROLES)}, or all; repeat {flag} for each.",
            )
        values.update(dict.fromkeys(roles, value))
    return values


def _settings_file() -> dict[str, Any]:
    path = Path(SETTINGS_FILE)
    try:
        return tomllib.loads(read_text(path)) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path}: {error}.", hint="Correct that line; text needs quotes."
        ) from error
