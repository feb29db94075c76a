"""The results of other tools, as they write them: Inspect's logs and promptfoo's output."""

import json
import math
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlab.bench.cases import unique_names
from agentlab.bench.metrics import COST, INCOMPLETE, QUALITY, TIME
from agentlab.bench.samples import Sample, Source, Trial
from agentlab.bench.table import pass_or_fail
from agentlab.errors import UserError
from agentlab.runs.events import Status
from agentlab.runs.folders import fingerprint

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile  # Inspect compresses with Zstandard.

SUFFIXES = (".eval", ".json", ".jsonl")
MOST_JSON_BYTES = 500_000_000
MOST_LABEL_CHARS = 40
_PROMPTFOO_ERROR = 2
"""The `failureReason` of a call that failed, as opposed to an assertion."""

_OTHER_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_DAMAGED_ARCHIVE = (zipfile.BadZipFile, ZstdError, zlib.error, EOFError)

Json = Mapping[str, Any]


@dataclass(frozen=True)
class _Row:
    setup: tuple[tuple[str, str], ...]
    """What makes its configuration. The first item always goes in the name."""
    case: str
    status: Status
    values: dict[str, float | None]


def logs_in(folder: Path) -> list[Path]:
    """Inspect names a log after the time, the task and an id. Other JSON files may lie beside."""
    return sorted([*folder.rglob("*.eval"), *folder.rglob("[12]???-??-??T*.json")])


def read_logs(label: Path, paths: Sequence[Path]) -> Source:
    rows: list[_Row] = []
    notes: list[str] = []
    for path in paths:
        try:
            rows += _rows(path, notes)
        except (*_OTHER_SHAPE, *_DAMAGED_ARCHIVE) as error:
            raise UserError(
                f"{path} is neither a finished log of Inspect nor the results of promptfoo.",
                hint="Name an .eval or .json log, or the file of `promptfoo eval -o results.json`.",
            ) from error
    if not rows:
        raise UserError(
            f"{label} holds no sample.", hint="Run the eval again, with its samples logged."
        )
    return Source(label, False, _samples(rows), notes=tuple(dict.fromkeys(notes)))


def _rows(path: Path, notes: list[str]) -> list[_Row]:
    if path.suffix == ".eval":
        with zipfile.ZipFile(path) as log:
            header, samples = (_member(log, name) for name in ("header.json", "summaries.json"))
        return list(_inspect_rows(path, header, samples, notes))
    _check_size(path, path.stat().st_size)
    if path.suffix == ".jsonl":
        lines = path.read_bytes().splitlines()
        return list(_promptfoo_rows([json.loads(line) for line in lines if line.strip()], notes))
    document = json.loads(path.read_bytes())
    if "eval" in document:
        return list(_inspect_rows(path, document, document.get("samples") or [], notes))
    results = document["results"]
    return list(
        _promptfoo_rows(results if isinstance(results, list) else results["results"], notes)
    )


def _member(log: "zipfile.ZipFile", name: str) -> Any:
    _check_size(Path(str(log.filename)), log.getinfo(name).file_size)
    return json.loads(log.read(name))


def _check_size(path: Path, size: int) -> None:
    if size > MOST_JSON_BYTES:
        raise UserError(
            f"{path} holds over {MOST_JSON_BYTES // 10**6} MB of JSON.",
            hint="Give its scores as a CSV file, or for Inspect, as an .eval log.",
        )


def _inspect_rows(
    path: Path, header: Json, samples: Sequence[Json], notes: list[str]
) -> Iterator[_Row]:
    spec = header["eval"]
    if header["status"] != "success":
        notes.append(f"{path.name} ended as {header['status']!r}, so it may lack samples.")
    options = {
        "solver": spec.get("solver"),
        **(spec.get("solver_args") or {}),
        **(spec.get("model_generate_config") or {}),
        **(spec.get("task_args_passed", spec.get("task_args")) or {}),
    }
    given = [(name, str(value)) for name, value in options.items() if value is not None]
    setup = (("model", spec["model"]), *given)
    scores = [_inspect_scores(sample) for sample in samples]
    names = list(dict.fromkeys(name for found in scores for name in found))
    if len(names) > 1:
        notes.append(f"Of Inspect's scores, the first is read as quality: {names[0]}.")
    for sample, found in zip(samples, scores, strict=True):
        usages = list((sample.get("model_usage") or {}).values())
        values = {TIME: sample.get("working_time", sample.get("total_time"))}
        if usages:
            costs = [usage.get("total_cost") for usage in usages]
            # Inspect counts the cache apart from the input.
            kinds = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
            values["input_tokens"] = sum(usage.get(k) or 0 for usage in usages for k in kinds)
            values["output_tokens"] = sum(usage.get("output_tokens") or 0 for usage in usages)
            values[COST] = None if None in costs else sum(costs)
        values |= {f"score {name}": found.get(name) for name in names[1:]}
        values[QUALITY] = found.get(names[0]) if names else None
        status: Status = "partial" if sample.get("error") else "complete"
        yield _Row(setup, f"{spec['task']}/{sample['id']}", status, values)


def _inspect_scores(sample: Json) -> dict[str, float | None]:
    scores = {}
    for scorer, score in (sample.get("scores") or {}).items():
        value = score["value"]
        parts = {f"{scorer}.{k}": v for k, v in value.items()} if isinstance(value, dict) else None
        for name, part in (parts or {scorer: value}).items():
            scores[name] = _score_value(part)
    return scores


def _score_value(value: object) -> float | None:
    if isinstance(value, str) and (grade := pass_or_fail(value)) is not None:
        return grade
    try:
        number = float(value) if isinstance(value, str | int | float) else math.nan
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _promptfoo_rows(results: Sequence[Json], notes: list[str]) -> Iterator[_Row]:
    # Results are listed as they came in.
    for result in sorted(results, key=lambda each: (each["promptIdx"], each["testIdx"])):
        provider, test = result["provider"], result["testCase"]
        setup = (
            ("provider", provider.get("label") or provider["id"]),
            ("prompt", result["prompt"]["label"]),
            ("column", str(result["promptIdx"])),
        )
        failed = result.get("failureReason") == _PROMPTFOO_ERROR
        response = result.get("response") or {}
        values: dict[str, float | None] = {
            QUALITY: result["score"],
            "pass": float(result["success"]),
        }
        values |= {f"score {name}": v for name, v in (result.get("namedScores") or {}).items()}
        if response.get("cached"):
            notes.append("promptfoo's cache gave some replies, which have no time or cost here.")
        elif not failed:
            tokens = response.get("tokenUsage") or {}
            values[TIME] = result["latencyMs"] / 1000
            # The result's own cost is 0 when the provider has no price.
            values[COST] = response.get("cost")
            values["input_tokens"] = tokens.get("prompt")
            values["output_tokens"] = tokens.get("completion")
        yield _Row(setup, _promptfoo_case(test), "partial" if failed else "complete", values)


def _promptfoo_case(test: Json) -> str:
    """By what it asks: its index changes with `--repeat`, and when a test is added."""
    variables = {k: v for k, v in (test.get("vars") or {}).items() if not k.startswith("__")}
    asked = json.dumps([test.get("description"), variables or test.get("assert")], sort_keys=True)
    label = test.get("description") or " ".join(map(str, variables.values()))
    return f"{_short(label)} {fingerprint(asked)[:8]}".strip()


def _samples(rows: Sequence[_Row]) -> list[Sample]:
    metrics = dict.fromkeys(name for row in rows for name in row.values)
    trials: dict[tuple[tuple[str, str], ...], list[Trial]] = {}
    passes: Counter[tuple[object, str]] = Counter()
    for row in rows:
        passes[row.setup, row.case] += 1
        values = {name: _score_value(row.values.get(name)) for name in metrics}
        values[INCOMPLETE] = float(row.status != "complete")
        trial = Trial(passes[row.setup, row.case], row.case, row.status, values)
        trials.setdefault(row.setup, []).append(trial)
    names = unique_names(_name(setup, list(trials)) for setup in trials)
    return [Sample(name, found) for name, found in zip(names, trials.values(), strict=True)]


def _name(setup: Sequence[tuple[str, str]], setups: Sequence[Sequence[tuple[str, str]]]) -> str:
    """The model or the provider, then what the other configurations do not all share."""
    (_, first), *rest = setup
    words = [first]
    for option, value in rest:
        if option != "column" and not all((option, value) in other for other in setups):
            words.append(_short(value if option == "prompt" else f"{option}={value}"))
    return " ".join(words)


def _short(text: str) -> str:
    return " ".join(text.split())[:MOST_LABEL_CHARS]
