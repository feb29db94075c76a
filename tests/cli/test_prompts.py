"""Release 0.1.0 copied every prompt into users' folders."""

import shutil
from pathlib import Path

import pytest

from agentlab.resources import bundled, prompt

RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1" / "prompts"


@pytest.fixture
def old_folder():
    Path("agentlab.toml").touch()
    shutil.copytree(RELEASED, "prompts")


@pytest.mark.usefixtures("old_folder")
def test_an_unedited_copy_gives_way_to_the_current_prompt_even_when_saved_on_windows(cli):
    planner = Path("prompts/planner.md")
    planner.write_bytes(planner.read_bytes().replace(b"\n", b"\r\n"))
    assert prompt("planner") == (bundled("prompts") / "planner.md").read_text("utf-8").strip()
    assert prompt("planner") != (RELEASED / "planner.md").read_text("utf-8").strip()
    assert "prompts" not in cli("dossier", "Orvet ?").stderr


@pytest.mark.usefixtures("old_folder")
def test_an_edit_is_used_if_it_fits_and_named_if_it_does_not(cli):
    for name in ("planner", "writer", "retry"):
        Path(f"prompts/{name}.md").write_text("Be brief.")
    assert prompt("planner") == "Be brief."
    assert "{problem}" in prompt("retry")
    result = cli("dossier", "Orvet ?")
    named = [line.split()[0] for line in result.stderr.splitlines() if "earlier release" in line]
    assert [Path(path).stem for path in named] == ["retry", "writer"]
    assert result.code == 0


def test_init_copies_only_the_prompts_asked_for(cli):
    cli("init")
    assert not Path("prompts").exists()
    cli("init", "--prompt", "planner")
    assert [path.name for path in Path("prompts").iterdir()] == ["planner.md"]
    assert "planner" in cli("init", "--prompt", "planer").refusal()
