"""The manual as data. `python -m tests.docs.pages` writes the command reference again."""

import re
from collections import Counter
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


def help_records(name):
    """The command, its usage, and each argument or flag with its help."""
    command = typer.main.get_command(app).get_command(None, name)
    context = typer.Context(command, info_name=f"agentlab {name}")
    records = filter(None, (param.get_help_record(context) for param in command.params))
    return command, " ".join(command.collect_usage_pieces(context)), list(records)


def table(records):
    rows = ([f"`{flag}`", text] for flag, text in records)
    escaped = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows)
    return ["", "| | |", "|---|---|", *(f"| {row} |" for row in escaped)]


def command_reference():
    commands = {name: help_records(name) for name in COMMANDS}
    uses = Counter(record for _, _, records in commands.values() for record in records)
    shared = [record for record, count in uses.items() if count > 2 and record[0].startswith("-")]
    lines = ["# Commands", "", "Generated from `--help` by `python -m tests.docs.pages`."]
    for name, (command, usage, records) in commands.items():
        lines += ["", f"## agentlab {name}", "", f"`agentlab {name} {usage}`", "", command.help]
        if own := [record for record in records if record not in shared]:
            lines += table(own)
        if also := [f"`{record[0].split()[0]}`" for record in records if record in shared]:
            lines += ["", f"[Shared flags](#shared-flags): {', '.join(also)}."]
    return "\n".join([*lines, "", "## Shared flags", *table(shared)]) + "\n"


if __name__ == "__main__":
    REFERENCE.write_text(command_reference(), "utf-8")
