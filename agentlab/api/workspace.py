"""A folder to work in: samples, ADK agents, and settings that change nothing yet."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentlab.config import Settings
from agentlab.errors import UserError
from agentlab.model.choice import DEFAULTS
from agentlab.resources import SETTINGS_FILE, bundled


@dataclass(frozen=True)
class Workspace:
    written: list[str]
    kept: list[str]


def init_workspace(directory: Path, prompts: Sequence[str] = ()) -> Workspace:
    """Only the prompts asked for are copied: a copy stops following upgrades."""
    files = {SETTINGS_FILE: "\n".join(_settings_lines()).encode()}
    samples = bundled("samples")
    for path in sorted(samples.rglob("*")):
        relative = path.relative_to(samples)
        # Running the agents of a checkout leaves caches and conversations beside them.
        is_a_leftover = any(part.startswith((".", "__pycache__")) for part in relative.parts)
        if path.is_file() and not is_a_leftover:
            files[relative.as_posix()] = path.read_bytes()
    known = {path.stem: path for path in sorted(bundled("prompts").glob("*.md"))}
    for name in prompts:
        if name not in known:
            raise UserError(
                f"No prompt is named {name!r}.", hint=f"Choose among {', '.join(known)}."
            )
        files[f"prompts/{name}.md"] = known[name].read_bytes()
    workspace = Workspace([], [])
    for name, content in files.items():
        target = directory / name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as file:
                file.write(content)
        except FileExistsError:
            workspace.kept.append(name)
        else:
            workspace.written.append(name)
    return workspace


def _settings_lines() -> Iterator[str]:
    """Commented out, so that a later release's defaults apply and no model counts as named."""
    yield "## Flags win over the environment (AGENTLAB_PARALLEL...), which wins over this file."
    yield "## The key is never read from here: set GEMINI_API_KEY.\n"
    tables = {
        "model": {role: model for role, (model, _) in DEFAULTS.items()},
        "thinking": {role: level or "default" for role, (_, level) in DEFAULTS.items()},
    }
    for name, field in Settings.model_fields.items():
        if name == "plugins":
            continue
        yield f"## {field.description}"
        if name in tables:
            yield from (f'# {name}.{role} = "{value}"' for role, value in tables[name].items())
        else:
            value = field.examples[0] if field.examples else field.default
            yield f"# {name} = {json.dumps(value, default=str)}"
        yield ""
