"""`agentlab doctor`."""

from typer import Exit

from agentlab.cli.options import AsJson
from agentlab.errors import ExitCode

_STYLES = {"ok": "green", "absent": "yellow", "broken": "bold red"}


def doctor(as_json: AsJson = False) -> None:
    """Check the plugins, the key, the sandboxes and the prices. Calls no model."""
    from dataclasses import asdict

    from rich.table import Table

    from agentlab.api.health import diagnose
    from agentlab.render.console import out, plain, print_json

    checks = diagnose()
    if as_json:
        print_json({"checks": [asdict(check) for check in checks]})
    else:
        table = Table(box=None, show_header=False, pad_edge=False)
        topic = ""
        for check in checks:
            table.add_row(
                plain("" if check.topic == topic else check.topic, "bold"),
                plain(check.name),
                plain(check.state, _STYLES[check.state]),
                plain(check.detail),
            )
            topic = check.topic
        out.print(table)
    if any(check.state == "broken" for check in checks):
        raise Exit(ExitCode.CHECK_FAILED)
