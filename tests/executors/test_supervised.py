"""The supervisor and its report, through the executor that needs no service."""

import pytest

from tests.executors.services import load


async def run(code, inputs=None):
    return await load("unsafe-local").run(code, inputs or {})


async def test_cut_output_never_shows_part_of_a_number():
    outcome = await run("print(*[1234567] * 50_000, end=' 12')")
    assert set(outcome.output.split()) == {"1234567", "12", "[...", "output", "cut", "...]"}


async def test_a_traceback_names_no_temporary_folder():
    first, second = await run("1 / 0"), await run("1 / 0")
    assert first == second
    assert 'File "script.py", line 1' in first.output


async def test_a_file_whose_name_is_unsafe_to_save_is_left_out_and_said_to_be():
    names = ["..\\up", "C:drive", "line\nbreak", "\x1b[2J", "...", "été 2025.png"]
    outcome = await run(f"for name in {names}: open(name, 'w')")
    assert list(outcome.files) == ["été 2025.png"]
    assert outcome.output.startswith("Some files were left out")


async def test_code_and_names_that_are_not_valid_text_break_nothing():
    outcome = await run("open(b'\\xff.png', 'w'); print('\ud800')")
    assert (outcome.ok, outcome.output, list(outcome.files)) == (True, "?\n", ["\ufffd.png"])


async def test_code_that_removes_its_own_folder_still_gets_its_output():
    outcome = await run("import os; os.rmdir(os.getcwd()); print('gone')")
    assert (outcome.ok, outcome.output, outcome.files) == (True, "gone\n", {})


@pytest.mark.parametrize("name", ["../table.csv", "/table.csv", "..", ""])
async def test_an_input_cannot_land_outside_the_folder(name):
    with pytest.raises(ValueError, match="plain file name"):
        await run("", {name: b""})
