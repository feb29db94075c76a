"""The manual as data. `python -m tests.docs.pages` writes the command reference again."""

import re
from pathlib import Path

import typer

from agentlab.cli.app import COMMANDS, app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
REFERENCE = ROOT / "docs/commands.md"


def blocks(page, language):
    """A page's fenced blocks. Tests run the `sh` ones; `console` ones need a key or a service."""
    return re.findall(
        rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def command_reference():
    group = typer.main.get_command(app)
    lines = ["# Commands", "", "Generated from `--help` by `python -m tests.docs.pages`."]
    for name in COMMANDS:
        command = group.get_command(None, name)
        context = typer.Context(command, info_name=f"agentlab {name}")
        usage = " ".join(command.collect_usage_pieces(context))
        lines += ["", f"## agentlab {name}", "", f"`agentlab {name} {usage}`", "", command.help]
        lines += ["", "| | |", "|---|---|"]
        for flag, text in filter(None, (p.get_help_record(context) for p in command.params)):
            lines.append(
                "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{flag}`", text)) + " |"
            )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    REFERENCE.write_text(command_reference(), "utf-8")
