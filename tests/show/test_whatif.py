from math import ceil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.bench.whatif import Job, critical_path, schedule
from tests.cost.journals import Recording, run_costing


def plan_of(tasks):
    return {
        "title": "T",
        "language": "en",
        "tasks": [{"question": f"Q{n}"} for n in range(1, tasks + 1)],
        "sections": [{"title": f"S{n}", "tasks": [n]} for n in range(1, tasks + 1)],
    }


def findings(count):
    fact = dict.fromkeys(("criterion", "value", "claim", "file", "quote"), "x")
    return {"findings": [fact | {"subject": f"s{n}"} for n in range(count)]}


@pytest.fixture
def five_tasks_of_4_s():
    run = Recording("run", synthesis="single").task("planner", "plan", (0, 2), answer=plan_of(5))
    names = [f"research-{n}" for n in range(1, 6)]
    for name, start in zip(names, (2, 2, 2, 2, 6), strict=True):
        run.task("researcher", name, (start, start + 4), ["plan"])
    return run.task("writer", "dossier", (10, 21), names, output_tokens=1370).end(at_s=21.5)


@pytest.mark.parametrize(("tasks", "parallel", "research_s"), [(12, 4, 12), (5, 1, 20), (5, 8, 4)])
def test_research_goes_in_waves(cli, five_tasks_of_4_s, tasks, parallel, research_s):
    answer = cli("show", five_tasks_of_4_s, "--tasks", tasks, "--parallel", parallel, "--json").json
    assert answer["prediction"]["phases"]["research"] == research_s
    # One second to the first token, then ten of text for five tasks.
    assert answer["prediction"]["phases"]["synthesis"] == 1 + 2 * tasks
    assert answer["prediction"]["duration_s"] == 2 + research_s + 1 + 2 * tasks + 0.5


def test_the_critical_path_goes_through_the_task_that_held_the_lane(cli, five_tasks_of_4_s):
    shown = cli("show", five_tasks_of_4_s, "--tasks", 12).stdout
    assert "plan 2.00 s > research-1 4.00 s > research-5 4.00 s > dossier" in " ".join(
        shown.split()
    )
    assert "Predicted: 12 tasks at parallelism 4" in shown
    assert ["research", "8.00", "s", "12.0", "s", "+50%"] in [x.split() for x in shown.splitlines()]


@pytest.mark.parametrize(("found", "synthesis_s"), [(6, 6), (2, 11)])
def test_a_section_is_split_over_idle_lanes_if_it_has_enough_findings(cli, found, synthesis_s):
    run = Recording("run", parallel=1).task("planner", "plan", (0, 1), answer=plan_of(1))
    run.task("researcher", "research-1", (1, 2), ["plan"], answer=findings(found))
    run.task("writer", "section-1", (2, 13), ["research-1"], output_tokens=1370)
    run.task("writer", "decision", (13, 15), ["research-1"], output_tokens=137).end(at_s=15)
    prediction = cli("show", "run", "--parallel", 3, "--json").json["prediction"]
    assert prediction["phases"]["synthesis"] == synthesis_s


@pytest.mark.parametrize("synthesis", ["sections", "single"])
@pytest.mark.parametrize(("recorded", "asked"), [(1, 4), (4, 8), (8, 1)])
def test_the_predicted_tasks_are_those_that_the_harness_runs(cli, synthesis, recorded, asked):
    for parallel in (recorded, asked):
        cli("dossier", "--synthesis", synthesis, "--parallel", parallel, "--out", parallel)
    predicted = cli("show", recorded, "--parallel", asked, "--json").json["prediction"]["spans"]
    real = cli("show", asked, "--json").json["tasks"]
    assert {s["task"]: s["needs"] for s in predicted} == {s["task"]: s["needs"] for s in real}


def test_a_run_whose_planner_failed_can_be_predicted(cli, gemini):
    gemini.play(*["blocked"] * 8)
    assert cli("dossier", "--out", "run").code == 1
    assert cli("show", "run", "--tasks", 3, "--json").json["prediction"]["tasks"] == 3


@given(
    st.lists(st.tuples(st.integers(0, 9), st.sets(st.integers(0, 11))), min_size=1, max_size=12),
    st.integers(1, 5),
)
def test_a_schedule_respects_needs_and_lanes_and_its_critical_path_has_no_gap(shape, lanes):
    jobs = [
        Job(str(n), "research", "", [str(need) for need in needs if need < n], seconds + 1)
        for n, (seconds, needs) in enumerate(shape)
    ]
    spans = {span.task: span for span in schedule(jobs, lanes)}
    for job in jobs:
        start_s = spans[job.task].start_s
        assert all(spans[need].end_s <= start_s for need in job.needs)
        assert sum(span.start_s <= start_s < span.end_s for span in spans.values()) <= lanes
    path = critical_path(spans.values(), lanes)
    assert sum(s.end_s - s.start_s for s in path) == max(s.end_s for s in spans.values())


def test_a_free_lane_goes_to_research_then_to_the_longest_writing():
    writing = [Job(name, "synthesis", "", [], 1, len(name)) for name in ("short", "the longest")]
    spans = schedule([*writing, Job("research", "research", "", [], 1)], 1)
    assert [span.task for span in spans] == ["research", "the longest", "short"]


@given(st.integers(1, 40), st.integers(1, 12))
def test_equal_tasks_take_whole_waves(tasks, lanes):
    spans = schedule([Job(str(n), "research", "", [], 4) for n in range(tasks)], lanes)
    assert max(span.end_s for span in spans) == 4 * ceil(tasks / lanes)


@pytest.mark.parametrize("flag", ["--parallel", "--tasks"])
@pytest.mark.parametrize("value", [0, -1, 10**6])
def test_an_impossible_schedule_is_refused(cli, five_tasks_of_4_s, flag, value):
    assert flag in cli("show", five_tasks_of_4_s, flag, value).refusal()


def test_only_one_finished_dossier_can_be_predicted(cli):
    run_costing("runs/killed", 0.03, None)
    assert "unfinished" in cli("show", "runs/killed", "--parallel", 2).refusal()
    assert "runs/killed" in cli("show", "runs", "--parallel", 2).refusal()
