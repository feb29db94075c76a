from pathlib import Path

import pytest

OFFERS = """
from agentlab.hookspecs import Plugin, hookimpl

@hookimpl
def agentlab_orchestrators():
    return [Plugin({name!r}, "From outside", lambda settings: 1 / 0)]
"""


@pytest.fixture
def install(monkeypatch):
    def package(module, source):
        info = Path(f"site/{module}-1.0.dist-info")
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[agentlab]\n{module} = {module}\n")
        Path(f"site/{module}.py").write_text(source)
        monkeypatch.syspath_prepend(Path("site").resolve())

    return package


@pytest.mark.parametrize(
    ("module", "source", "cause"),
    [
        ("lacks_a_library", "import not_installed", "not_installed"),
        ("takes_a_name", OFFERS.format(name="main"), "already taken"),
        (
            "misspells",
            OFFERS.format(name="x").replace("_orchestrators", "_orchestrator"),
            "unknown hook",
        ),
    ],
)
def test_a_broken_package_is_named_and_disables_only_itself(cli, install, module, source, cause):
    install(module, source)
    (broken,) = [c for c in cli("doctor", "--json").json["checks"] if c["state"] == "broken"]
    assert module in broken["name"]
    assert cause in broken["detail"]
    assert cli("dossier", "Orvet ?").code == 0
    assert module in cli("dossier", "--impl", "x").refusal()


def test_a_plugin_that_fails_once_chosen_is_a_clear_error(cli, install):
    install("fails_late", OFFERS.format(name="late"))
    assert "'late' failed to load: ZeroDivisionError" in cli("dossier", "--impl", "late").refusal()
