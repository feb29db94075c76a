"""Files that Inspect and promptfoo wrote themselves: see logs/doubling.py."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from tests.bench.cases import on

LOGS = Path(__file__).parent / "logs"


@pytest.fixture(autouse=True)
def logs():
    for path in LOGS.glob("*.eval"):
        shutil.copy(path, ".")
    for path in LOGS.glob("*.gz"):
        Path(path.stem).write_bytes(gzip.decompress(path.read_bytes()))


def means(document, metric):
    return {config["name"]: config["means"][metric] for config in document["configs"]}


def test_inspects_two_formats_are_compared_case_by_case(cli):
    document = cli("compare", "strong.eval", "weak.json", "--json").json
    assert means(document, "quality") == {"mockllm/strong": 1, "mockllm/weak": 0.125}
    assert set(means(document, "input_tokens").values()) == {15}
    (found,) = on(document, "quality")
    assert (found["verdict"], found["unit"]) == ("a_higher", "case")
    assert cli("compare", "strong.eval", "weak.json", "--gate").code == 1


def test_epochs_are_passes_and_an_error_is_a_partial_run_with_no_score(cli):
    (config,) = cli("compare", "flaky.eval", "--json").json["configs"]
    assert config["statuses"] == {"complete": 14, "partial": 2}
    assert {run["pass"] for run in config["runs"]} == {1, 2}
    assert config["means"]["quality"] == config["means"]["score match"] == pytest.approx(5 / 7)


def test_a_folder_of_logs_is_read_whole(cli):
    Path("logs").mkdir()
    shutil.move("strong.eval", "logs")
    shutil.move("weak.json", "logs/2027-01-02T10-00-00-00-00_doubling_abc.json")
    Path("logs/logs.json").write_text("{}")
    assert len(cli("compare", "logs", "--json").json["configs"]) == 2


@pytest.mark.parametrize("name", ["promptfoo.json", "promptfoo.jsonl"])
def test_each_column_of_promptfoo_is_a_configuration(cli, name):
    document = cli("compare", name, "--json").json
    assert means(document, "pass") == {"echo echoing": 1, "echo silent": 0.125}
    assert on(document, "quality")[0]["verdict"] == "a_higher"


def test_promptfoos_repeats_are_passes_and_its_errors_have_no_time(cli):
    document = cli("compare", "promptfoo-broken.json", "--json").json
    assert [len({run["case"] for run in c["runs"]}) for c in document["configs"]] == [8] * 4
    assert means(document, "incomplete")["broken silent"] == 1
    assert means(document, "duration_s")["broken silent"] is None


def test_a_reply_from_promptfoos_cache_has_no_time(cli):
    results = json.loads(Path("promptfoo.json").read_text())
    for result in results["results"]["results"]:
        result["response"]["cached"] = True
    Path("cached.json").write_text(json.dumps(results))
    assert "duration_s" not in cli("compare", "cached.json", "--json").json["configs"][0]["means"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("x.json", b'{"a": 1}'), ("x.json", b"[1]"), ("x.jsonl", b"3\n"), ("x.eval", b"PK")],
)
def test_another_file_is_refused(cli, name, content):
    Path(name).write_bytes(content)
    assert "neither a finished log of Inspect" in cli("compare", name).refusal()
