"""What agentlab relies on from an orchestrator. To hold a plugin to it:

class TestMine(OrchestratorContract):
    name = "mine"

Which calls it makes, how many, and in what order are its own affair: a bench measures those.
"""

import json
from pathlib import Path
from typing import Any

import pytest
from google.genai import types
from pydantic import BaseModel

from agentlab.dossier.runner import DOSSIER
from agentlab.dossier.schemas import Decision, Plan
from agentlab.errors import Stopped
from agentlab.model.agent import AgentFailed, Tool, ToolError
from agentlab.model.provider import ProviderError, Request
from agentlab.runs.run import Run
from agentlab.testing.rig import Rig


def _opening(request: Request) -> str:
    return (request.contents[0].parts or [])[0].text or ""


def _task_of(request: Request) -> str:
    try:
        return str(json.loads(_opening(request))["task"]["question"])
    except (ValueError, KeyError, TypeError):  # Another step's call, or the orchestrator's own.
        return ""


class _Word(BaseModel):
    word: str


async def _shout(call: _Word) -> str:
    if not call.word:
        raise ToolError("Nothing to shout.")
    return call.word.upper()


SHOUT = Tool("shout", "Shouts a word.", _Word, _shout)


class OrchestratorContract:
    name: str

    @pytest.mark.parametrize(("synthesis", "prefetch"), [("sections", "on"), ("single", "off")])
    def test_writes_a_sourced_dossier_and_journals_every_call(
        self, tmp_path: Path, synthesis: str, prefetch: str
    ) -> None:
        rig = Rig(self.name, tmp_path, synthesis=synthesis, prefetch=prefetch)
        measures = rig.dossier()
        assert (measures.status, measures.calls) == ("complete", len(rig.requests))
        assert measures.citations
        assert "340 ms" in rig.text

    @pytest.mark.parametrize("parallel", [1, 3])
    def test_keeps_within_its_lanes(self, tmp_path: Path, parallel: int) -> None:
        rig = Rig(self.name, tmp_path, parallel=parallel, sim_speed=50 if parallel > 1 else 1000)
        rig.dossier()
        assert 1 <= rig.peak <= parallel

    def test_a_failed_task_gives_a_partial_dossier_that_names_it(self, tmp_path: Path) -> None:
        rig = Rig(self.name, tmp_path, lambda request: [] if "Coût" in _task_of(request) else None)
        assert rig.dossier().status == "partial"
        assert "Recherche manquante\u00a0: Coût" in rig.text
        assert "340 ms" in rig.text

    def test_a_sub_agent_out_of_turns_lands_with_what_it_has(self, tmp_path: Path) -> None:
        rig = Rig(self.name, tmp_path, prefetch="off", max_turns=2)
        assert rig.dossier().citations
        calls = [call for call in Run.open(tmp_path).calls if call.role == "researcher"]
        assert max(call.turn for call in calls) < 2

    def test_a_stopped_run_resumes_without_paying_twice(self, tmp_path: Path) -> None:
        def quota(request: Request) -> None:
            if len(rig.requests) == 4:
                raise ProviderError("daily_quota", "Come back tomorrow.")

        rig, whole = (Rig(self.name, tmp_path / name, prefetch="off") for name in ("rig", "whole"))
        rig.script = quota
        with pytest.raises(Stopped):
            rig.dossier()
        assert rig.dossier().status == whole.dossier().status == "complete"
        assert len(rig.requests) <= len(whole.requests) + 1

    def test_follows_the_plan_as_a_person_edited_it(self, tmp_path: Path) -> None:
        async def keep_one_task(plan: Plan, usd: float | None) -> Decision:
            return Decision(approved=True, plan=plan.model_copy(update={"tasks": plan.tasks[:1]}))

        assert Rig(self.name, tmp_path).dossier(keep_one_task).status == "complete"
        tasks = Run.open(tmp_path).spans
        assert "research-1" in tasks
        assert "research-2" not in tasks

    def test_a_rejected_plan_is_not_carried_out(self, tmp_path: Path) -> None:
        async def reject(plan: Plan, usd: float | None) -> Decision:
            return Decision(approved=False)

        measures = Rig(self.name, tmp_path).dossier(reject)
        assert (measures.status, measures.phases["research"]) == ("stopped", None)
        assert not (tmp_path / DOSSIER).exists()

    def test_answers_every_tool_call_in_one_turn_even_the_bad_ones(self, tmp_path: Path) -> None:
        arguments: list[dict[str, Any]] = [{"word": "hello"}, {"word": ""}, {"other": 1}]
        calls = [
            types.Part(function_call=types.FunctionCall(id=f"c{n}", name="shout", args=args))
            for n, args in enumerate(arguments)
        ]
        calls[0].thought_signature = b"\xfb\xff signed"
        steps, done = iter([calls]), [types.Part(text='{"word": "done"}')]
        rig = Rig(self.name, tmp_path, lambda request: next(steps, done))
        assert json.loads(rig.ask(tools=[SHOUT], schema=_Word).text) == {"word": "done"}
        *_, step, results = rig.requests[1].contents
        assert step.parts == calls
        responses = [
            part.function_response for part in results.parts or () if part.function_response
        ]
        assert {response.id: response.response for response in responses} == {
            "c0": {"result": "HELLO"},
            "c1": {"error": "Nothing to shout."},
            "c2": {"error": "word: field required"},
        }

    def test_sends_the_instruction_and_the_files_as_they_are(self, tmp_path: Path) -> None:
        table = types.Part.from_bytes(data=b"a,b\n1,2\n", mime_type="text/csv")
        rig = Rig(self.name, tmp_path)
        rig.ask(instruction="Keep {braces}.", message=[types.Part(text="See:"), table])
        assert "Keep {braces}." in str(rig.requests[0].config.system_instruction)
        assert table in (rig.requests[0].contents[0].parts or [])

    def test_brings_back_each_chart_and_only_the_final_words(self, tmp_path: Path) -> None:
        parts = [
            types.Part(text="Let me draw."),
            types.Part.from_executable_code(code="draw()", language=types.Language.PYTHON),
            types.Part.from_code_execution_result(outcome=types.Outcome.OUTCOME_OK, output="ok"),
            *(types.Part.from_bytes(data=data, mime_type="image/png") for data in (b"one", b"two")),
            types.Part(text="Two charts."),
        ]
        answer = Rig(self.name, tmp_path, lambda request: parts).ask(code_execution=True)
        assert (answer.text, list(answer.images)) == ("Two charts.", [b"one", b"two"])
        assert {(run.code, run.ok) for run in Run.open(tmp_path).executions} == {("draw()", True)}

    def test_an_agent_that_never_answers_fails_as_such(self, tmp_path: Path) -> None:
        with pytest.raises(AgentFailed, match="empty"):
            Rig(self.name, tmp_path, lambda request: []).ask()
