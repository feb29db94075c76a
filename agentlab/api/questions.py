"""One question to a model about a table, answered with figures that code computed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from agentlab.analyst.agent import PROMPTS, Brief, Consultation, Contribution, sharing_notice
from agentlab.api.queries import Source, as_texts
from agentlab.config import Settings, load_settings
from agentlab.cost.measures import measure
from agentlab.cost.prices import Prices
from agentlab.data.interruption import in_thread
from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.data.query import span
from agentlab.data.query.table import json_value
from agentlab.data.targets import read_targets
from agentlab.errors import ExitCode, Stopped, UserError
from agentlab.figures.escaping import escape
from agentlab.figures.text import detect_language
from agentlab.model.choice import has_analyst, run_config
from agentlab.resources import prompt
from agentlab.runs.events import Ended, Status
from agentlab.runs.folders import check_unused, fingerprint, new_folder, write_atomic
from agentlab.runs.journal import Journal

ANSWER = "reponse.md"
_AS_FOUND = ReadOptions()
_LONGEST_QUESTION = 2_000


@dataclass(frozen=True)
class Answer:
    folder: Path
    contribution: Contribution
    status: Status
    shared: tuple[str, ...]
    warnings: tuple[str, ...]
    """About the reading of the data."""
    calls: int
    cost_usd: float | None

    @property
    def text(self) -> str | None:
        return self.contribution.answer.text if self.contribution.answer else None

    @property
    def exit_code(self) -> ExitCode:
        failed = self.status == "partial" or self.contribution.checks.wrong
        return ExitCode.CHECK_FAILED if failed else ExitCode.DONE

    def as_json(self) -> dict[str, Any]:
        said = self.contribution
        return {
            "status": self.status,
            "reason": said.failure,
            "simulated": said.simulated,
            "folder": str(self.folder),
            "answer": self.text,
            "facts": [
                {
                    "text": fact.text,
                    "value": json_value(fact.value, fact.unit),
                    "unit": fact.unit,
                    "label": fact.label,
                    "sql": fact.sql,
                }
                for fact in said.notes
            ],
            "queries": list(said.queries),
            "warnings": [*said.cautions, *self.warnings],
            "checks": asdict(said.checks),
            "shared": list(self.shared),
            "charts": list(said.charts),
            "written_by": said.model,
            "calls": self.calls,
            "cost_usd": self.cost_usd,
        }


async def ask(
    source: Source | Sequence[Source],
    question: str,
    *,
    reading: ReadOptions = _AS_FOUND,
    targets: Source | None = None,
    settings: Settings | None = None,
    out: Source | None = None,
    notify: Callable[[str], None] = lambda progress: None,
) -> Answer:
    """`source` is anything that `analyse` reads, or a report's folder."""
    from agentlab.model.budget import describe_cap
    from agentlab.model.lab import Lab, cap_for  # It imports the SDK.

    settings = _in_the_language_of(question, settings or load_settings())
    if not has_analyst(settings):
        raise UserError(
            "`ask` needs a model, and none is set.",
            hint="Set GEMINI_API_KEY or pass --model analyst=PROVIDER:NAME. `query` needs none.",
        )
    folder = None if out is None else Path(out)
    check_unused(folder)
    config = run_config(settings, ["analyst"])
    choice, cap_usd = config.models["analyst"], cap_for(config, settings.budget)
    with ExitStack() as stack:
        opening = _consultation(source, question, reading, targets, settings)
        consultation = await in_thread(lambda: stack.enter_context(opening))
        async with Lab(settings, cap_usd=cap_usd) as lab:
            lab.connect(config)
            await consultation.prepare()
            folder = new_folder(folder, root=settings.output_root, command="ask")
            journal = stack.enter_context(
                Journal.start(
                    folder,
                    "ask",
                    config,
                    inputs={"sources": consultation.queries.dataset.sources, "question": question},
                    fingerprints={"prompts": fingerprint(*map(prompt, PROMPTS))},
                    budget=cap_usd,
                )
            )
            progress = [f"Asking {choice.provider}:{choice.model}."]
            if cap_usd:
                cap = describe_cap(cap_usd, settings.token_budget, lab.prices, [choice.tariff])
                progress.append(cap)
            progress.append(sharing_notice(consultation.brief.shared, "en") or "")
            notify(" ".join(progress).strip())
            runner = lab.registry.orchestrator(config.impl, settings)
            try:
                said = await consultation.contribute(runner, lab.gateway(journal))
            except Stopped as stop:
                journal.write(Ended(at_s=journal.now(), status="stopped", reason=str(stop)))
                raise Stopped(str(stop), hint="Ask again once that is settled.") from None
            return _finish(journal, said, consultation)


async def preview_question(
    source: Source | Sequence[Source],
    question: str,
    *,
    reading: ReadOptions = _AS_FOUND,
    targets: Source | None = None,
    settings: Settings | None = None,
) -> Brief:
    """What `ask` would send first. Nothing is sent or written."""
    settings = _in_the_language_of(question, settings or load_settings())

    def brief() -> Brief:
        with _consultation(source, question, reading, targets, settings) as consultation:
            return consultation.brief

    return await in_thread(brief)


def _in_the_language_of(question: str, settings: Settings) -> Settings:
    if not question.strip():
        raise UserError("The question is empty.", hint='Ask one, such as "Which month was best?".')
    if len(question) > _LONGEST_QUESTION:
        raise UserError(
            f"The question is over {_LONGEST_QUESTION:,} characters.",
            hint="Ask one thing at a time.",
        )
    if "lang" in settings.model_fields_set:
        return settings
    return settings.model_copy(update={"lang": detect_language(question, settings.lang)})


@contextmanager
def _consultation(
    source: Source | Sequence[Source],
    question: str,
    reading: ReadOptions,
    targets: Source | None,
    settings: Settings,
) -> Iterator[Consultation]:
    with open_dataset(as_texts(source), reading) as dataset:
        goals = read_targets(targets, dataset) if targets else None
        yield Consultation(dataset, settings, question.strip(), None, targets=goals)


def _finish(journal: Journal, said: Contribution, consultation: Consultation) -> Answer:
    run, dataset, targets = journal.run, consultation.queries.dataset, consultation.queries.targets
    warnings = [getattr(note, consultation.lang) for note in dataset.reading.warnings]
    warnings.extend(targets.warnings(span(dataset)) if targets else ())
    status: Status = "complete" if said.answer and not said.cautions else "partial"
    for name, content in {**said.charts, ANSWER: _markdown(said).encode()}.items():
        write_atomic(run.folder / name, content)
    results = {"checks": asdict(said.checks)}
    journal.write(Ended(at_s=journal.now(), status=status, reason=said.failure, results=results))
    return Answer(
        folder=run.folder,
        contribution=said,
        status=status,
        shared=tuple(sorted(dataset.shared)),
        warnings=tuple(warnings),
        calls=len(run.calls),
        cost_usd=measure(run, Prices.from_environment()).cost_usd if run.calls else 0,
    )


def _markdown(said: Contribution) -> str:
    paragraphs = [
        "SIMULATED: no real model wrote this." if said.simulated else "",
        said.answer.markdown if said.answer else "",
        *map(escape, said.answer_remarks),
        *(f"![]({name})" for name in said.charts),
        said.account,
        said.footnotes,
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
