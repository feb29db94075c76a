"""`agentlab init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agentlab.cli.options import AsJson


def init(
    directory: Annotated[Path, Argument(metavar="[DIR]", help="Created if need be.")] = Path(),
    prompts: Annotated[
        list[str] | None,
        Option("--prompt", metavar="NAME", help="Also copy this prompt, to edit it. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the samples, the ADK agents and a settings file. No file is overwritten."""
    from agentlab.api.workspace import init_workspace
    from agentlab.render.console import out, plain, print_json

    workspace = init_workspace(directory, prompts or ())
    if as_json:
        print_json({"written": workspace.written, "kept": workspace.kept})
        return
    for label, files in (("Wrote", workspace.written), ("Kept as they were", workspace.kept)):
        tops = dict.fromkeys("".join(file.partition("/")[:2]) for file in files)
        if tops:
            out.print(plain(f"{label}: {', '.join(tops)}"))
    out.print(plain("Try:" if directory == Path() else f"In {directory}, try:"))
    out.print("  agentlab analyse ventes.csv\n  agentlab dossier --case vendors\n  adk web agents")
