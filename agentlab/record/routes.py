"""The variables that send a program to the recorder, and where each one is forwarded."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from agentlab.errors import UserError

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Service:
    provider: str
    variables: tuple[str, ...]
    default: str | None
    """None if the service is recorded only when one of its variables is set."""


SERVICES = (
    Service("gemini", ("GOOGLE_GEMINI_BASE_URL",), "https://generativelanguage.googleapis.com"),
    # Vertex's own address depends on the project's region.
    Service("gemini", ("GOOGLE_VERTEX_BASE_URL",), None),
    # LangChain and others read the second name first.
    Service("openai", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1"),
    Service("anthropic", ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"), "https://api.anthropic.com"),
)


@dataclass(frozen=True)
class Route:
    provider: str
    upstream: SplitResult
    is_default: bool = False

    @property
    def address(self) -> str:
        """Without the password or the query, which can hold a key."""
        host = self.upstream.netloc.rpartition("@")[2]
        return f"{self.upstream.scheme}://{host}{self.upstream.path}"


class Routes:
    """Each route lies under a path that no other user of the machine, or web page, can guess."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._secret = secrets.token_hex(16)
        self._routes: dict[str, Route] = {}
        for service in SERVICES:
            given = {
                name: _checked(name, environment[name].strip())
                for name in service.variables
                if environment.get(name, "").strip()
            }
            fallback = next(iter(given.values()), None)
            if fallback is None and service.default is None:
                continue
            for name in service.variables:
                upstream = given.get(name) or fallback or urlsplit(service.default or "")
                self._routes[name] = Route(service.provider, upstream, is_default=not given)

    def variables(self, port: int) -> dict[str, str]:
        """Each address keeps its upstream's path, since some clients look for a final `/v1`."""
        return {
            name: f"http://{HOST}:{port}/{self._secret}/{name}{route.upstream.path}"
            for name, route in self._routes.items()
        }

    def resolve(self, target: str) -> tuple[Route, str] | None:
        """The route of a request, and its target upstream. None outside every route."""
        path, _, query = target.partition("?")
        _, secret, name, rest = [*path.split("/", 3), "", "", ""][:4]
        route = self._routes.get(name)
        if route is None or not secrets.compare_digest(secret.encode(), self._secret.encode()):
            return None
        path = f"/{rest}"
        is_under_base = f"{path}/".startswith(f"{route.upstream.path.rstrip('/')}/")
        if not is_under_base or ".." in unquote(path).split("/"):
            return None
        if route.is_default and route.provider == "anthropic" and not path.startswith("/v1/"):
            path = f"/v1{path}"  # Vercel's AI SDK expects the version in the variable.
        query = "&".join(filter(None, [route.upstream.query, query]))
        return route, f"{path}?{query}" if query else path


def saved_variables(cwd: Path, script: Path | None) -> dict[str, str]:
    """What the program may load from a `.env` file: in its folder, or the nearest to its script."""
    from dotenv import dotenv_values

    saved: dict[str, str | None] = {}
    with suppress(OSError, UnicodeError):
        above = (folder / ".env" for folder in (script.absolute().parents if script else ()))
        for file in (cwd / ".env", next(filter(Path.is_file, above), None)):
            if file:
                saved |= dotenv_values(file, interpolate=False)
    return {name: value for name, value in saved.items() if value}


def refuse_hidden_addresses(environment: Mapping[str, str], saved: Mapping[str, str]) -> None:
    """Our variable would hide the user's, and send prompts and keys where they never went."""
    for service in SERVICES:
        main = service.variables[0]
        if environment.get(main, "").strip() or service.default is None:
            continue
        for name in service.variables:
            if name in saved or environment.get(name, "").strip():
                place = "in .env" if name in saved else "in the environment"
                raise UserError(
                    f"{name} is set {place}, but the recorder reads {main} from the environment, "
                    f"and would forward to {service.default}.",
                    hint=f"Export {main} with the address that the program should reach.",
                )


def _checked(name: str, url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise UserError(
        f"{name} is not an http or https URL.",
        hint="Write it as in http://localhost:11434/v1, or unset it.",
    )
