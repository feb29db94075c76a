"""The file of cases, and what an answer is held to."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentlab.bench.cases import gather_cases, read_cases
from agentlab.bench.scoring import holds
from agentlab.errors import UserError

CLEAN = 'id,input,expect\na,"Prix, en été ?",1.50\nb,Who?,\n'
EXPECTED = [("a", "Prix, en été ?", "1.50"), ("b", "Who?", None)]


def read(content, name="cases.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(case.name, case.input, case.expect) for case in read_cases(Path(name))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cases.csv", CLEAN),
        ("cases.csv", "id;input;expect\r\na;Prix, en été ?;1.50\r\nb;Who?\r\n".encode("cp1252")),
        ("cases.txt", "id\tinput\texpect\na\tPrix, en été ?\t1.50\nb\tWho?\t\n".encode("utf-16")),
        ("cases.csv", f"Our questions\n\n{CLEAN},,\n\n".encode("utf-8-sig")),
        ("cases.csv", ' ID , Input , Expect ,note\na, "Prix, en été ?" ,1.50,x\nb, Who? ,,\n'),
        (
            "cases.jsonl",
            '{"id": "a", "input": "Prix, en été ?", "expect": 1.50}\n\n'
            '{"ID": "b", "input": "Who?"}',
        ),
        (
            "cases.json",
            '[\n {"id": "a",\n  "input": "Prix, en été ?", "expect": "1.50"},\n'
            ' {"id": "b", "input": "Who?", "expect": null}\n]',
        ),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(name, content):
    assert read(content, name) == EXPECTED


@pytest.mark.parametrize(("name", "header"), [("cases.csv", "input\n"), ("cases.txt", "")])
def test_in_a_single_column_a_comma_is_text(name, header):
    found = read(f"{header}Arvel, or Brume; why?\n\nWho?\n", name)
    assert [text for _, text, _ in found] == ["Arvel, or Brume; why?", "Who?"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab ,;"\n{}é', min_size=1).map(str.strip).filter(bool), min_size=1))
def test_any_text_survives_either_format(texts):
    with Path("cases.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["expect", "input"], *(["x", text] for text in texts)])
    Path("cases.jsonl").write_text("\n".join(json.dumps({"input": text}) for text in texts))
    for name in ("cases.csv", "cases.jsonl"):
        assert [case.input for case in read_cases(Path(name))] == texts


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("c.csv", "question\nWho?\n", "no `input` column"),
        ("c.csv", "input\n", "holds no case"),
        ("c.csv", "input,expected\nWho?,me\n", "has 'expected' but no 'expect'"),
        ("c.csv", "input,expect\nArvel, or Brume?,Arvel\n", "line 2, has 3 cells"),
        ("c.csv", 'input,expect\n"Who?,me\nWhat?,it\n', "line 2, has a quote"),
        ("c.csv", "input,expect\nWho?,me\n,it\n", "line 3, has no input"),
        ("c.csv", "id,input\na,Who?\na,What?\n", "lines 2 and 3, have the same id"),
        ("c.csv", "input,rubric\nWho?,none.toml\n", "no rubric file 'none.toml'"),
        ("c.jsonl", '{"input": "Who?"}\n{input: 1}\n', "line 2, is not JSON"),
        ("c.jsonl", '{"input": ["Who?"]}\n', "input is not text"),
        ("c.jsonl", '{"input": "a\\u0000"}\n', "not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content, name)


def test_names_are_safe_and_distinct_folders():
    ids = ["../up", "A", "a", "bench.json", "nul", "x" * 300, "."]
    Path("c.jsonl").write_text("\n".join(json.dumps({"id": i, "input": "Who?"}) for i in ids))
    names = [case.name for case in gather_cases(Path("c.jsonl"), [], None)]
    assert len({name.lower() for name in names}) == len(ids)
    assert not any("/" in name or "." in name or len(name) > 50 or name == "nul" for name in names)


def test_a_case_with_no_id_keeps_its_name_when_rows_move():
    assert read("input\nWho?\nWhat?\n")[0] == read("input\nWhy?\nWhat?\nWho?\n")[2]


@pytest.mark.parametrize(
    ("output", "expect", "held"),
    [
        ("C'est l'ÉTÉ\n  indien.", "ete indien", True),
        ("It is 4.", "4", True),
        ("It is 4.0", "4", True),
        ("It is 42", "4", False),
        ("It is 4.5", "4", False),
        ("It is 1,004 or 2.4", "4", False),
        ("a+b", "a+b", True),
        ("aab", "a+b", False),
    ],
)
def test_what_an_output_holds(output, expect, held):
    assert holds(output, expect) is held
