"""Settings: flags, then the environment, then `agentlab.toml`."""

import os
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from agentlab.errors import UserError
from agentlab.language import Language as Language
from agentlab.registry import Registry
from agentlab.resources import SETTINGS_FILE, read_text

Role = Literal["planner", "researcher", "writer", "analyst", "judge"]
ROLES: tuple[Role, ...] = get_args(Role)
OptionsT = TypeVar("OptionsT", bound=BaseModel)

_ENV_PREFIX = "AGENTLAB_"
_SET_BY_ROLE = ("model", "thinking")


def _lower_case_word(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value.strip().lower() if isinstance(value, str) else value


_AnyCase = BeforeValidator(_lower_case_word)
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class _Environment(EnvSettingsSource):
    def decode_complex_value(self, field_name: str, field: FieldInfo, value: Any) -> Any:
        if field_name in _SET_BY_ROLE and not value.startswith("{"):
            return {"all": value}
        return super().decode_complex_value(field_name, field, value)


class Settings(BaseSettings):
    """Each description is the comment that `init` writes above the value."""

    model_config = SettingsConfigDict(
        env_prefix=_ENV_PREFIX,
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
    judge: bool = Field(
        default=False, description="Have the judge model check each sentence against its sources."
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
    output_root: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default=Path("sorties"), description="Where new run folders go."
    )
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
        variables = [name for name in os.environ if name.upper().startswith(_ENV_PREFIX)]
        _refuse_unknown(
            [name.upper().partition("__")[0] for name in variables],
            [_ENV_PREFIX + name.upper() for name in cls.model_fields],
            place="The environment",
        )
        from_file = _settings_file()
        _refuse_unknown(from_file, cls.model_fields, place=SETTINGS_FILE)
        # Roles are spelt out first: merging would drop a plain value that lies under a table.
        layers = {
            "The command": init_settings(),
            "The environment": _Environment(settings_cls)(),
            SETTINGS_FILE: from_file,
        }
        return tuple(
            InitSettingsSource(settings_cls, _with_roles_spelt_out(values, place))
            for place, values in layers.items()
        )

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
        settings = Settings(**given)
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
    if settings.plugins:
        registry = Registry()
        # A plugin that failed to load may own the table; choosing it reports the failure.
        if not registry.failures:
            _refuse_unknown(
                [f"plugins.{name}" for name in settings.plugins],
                [f"plugins.{name}" for name in registry.names()],
                place=f"{SETTINGS_FILE} or the environment",
            )
    return settings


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


def _with_roles_spelt_out(values: dict[str, Any], place: str) -> dict[str, Any]:
    """`model = NAME` and `model.all = NAME` stand for every role that is not named."""
    spelt_out = dict(values)
    for setting in _SET_BY_ROLE:
        value = values.get(setting, {})
        table = value if isinstance(value, dict) else {"all": value}
        by_role = {str(role).lower(): choice for role, choice in table.items()}
        _refuse_unknown(
            [f"{setting}.{role}" for role in by_role],
            [f"{setting}.{role}" for role in (*ROLES, "all")],
            place=place,
        )
        if "all" in by_role:
            by_role = dict.fromkeys(ROLES, by_role.pop("all")) | by_role
        spelt_out[setting] = by_role
    return spelt_out


def _refuse_unknown(names: Iterable[str], known: Iterable[str], *, place: str) -> None:
    """A misspelt cap or model would otherwise give way, in silence, to the default."""
    choices = list(known)
    for name in names:
        if name not in choices:
            nearest = get_close_matches(name, choices, n=1, cutoff=0)[0]
            raise UserError(
                f"{place} sets {name}, which is no setting.",
                hint=f"The nearest is {nearest}; correct it or remove it.",
            )


def _settings_file() -> dict[str, Any]:
    path = Path(SETTINGS_FILE)
    try:
        return tomllib.loads(read_text(path)) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path}: {error}.", hint="Correct that line; text needs quotes."
        ) from error
