"""Cut a draft into sentences, check each, and write it out with its labels, marks and citations."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from agentlab.dossier.evidence.record import Evidence, spelled_out
from agentlab.dossier.prose import placement
from agentlab.dossier.prose.comparisons import check_comparisons
from agentlab.dossier.prose.figures import CITES, REFERS, Parsed
from agentlab.dossier.prose.parts import (
    Briefing,
    Fault,
    Sentence,
    citation,
    foreign,
    without_reserved,
)
from agentlab.dossier.subjects import named_in
from agentlab.dossier.wording import wording
from agentlab.figures.escaping import defuse
from agentlab.figures.markdown import split_passages

_HEADING = re.compile(r"^ {0,3}#{1,6}(?:[ \t].*)?$", re.MULTILINE)
_CITED_AFTER_THE_STOP = re.compile(rf"([.!?][”»\")]?)((?:{CITES.pattern})+)(?=\s|$)", re.IGNORECASE)
_ENDING = re.compile(r"(?<![\s.!?…:;,])[\s.!?…:;,]*\Z")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s")
_NEW_PARAGRAPH = re.compile(r"\n\s*\n\s*\Z")


def check_draft(draft: str, briefing: Briefing, title: str = "") -> list[Sentence]:
    """The section's `title` may be all that names its subject."""
    text = _HEADING.sub("", without_reserved(draft)).strip()
    texts = split_sentences(defuse(_CITED_AFTER_THE_STOP.sub(r"\2\1", text)))
    sentences = [Parsed(one, briefing) for one in texts]
    cited = [finding for sentence in sentences for finding in sentence.cited]
    topic = titled = named_in(title, briefing.subjects)
    for sentence, following in zip(sentences, [*texts[1:], ""], strict=False):
        topic = placement.check_subjects(sentence, topic)
        placement.check_criteria(sentence)
        placement.check_cells(sentence)
        check_comparisons(sentence)
        _check_standing(sentence, cited)
        leads_a_list = sentence.text.rstrip("*_ \n").endswith(":") and _LIST_ITEM.match(following)
        if not leads_a_list:
            _check_cites(sentence)
        if _NEW_PARAGRAPH.search(sentence.text) and not leads_a_list:
            topic = titled
    return [_written_out(sentence) for sentence in sentences]


def split_sentences(text: str) -> list[str]:
    """Joined, they give the text back."""
    masked = REFERS.sub(lambda match: "X" * len(match[0]), text)
    starts = {0}
    for passage in split_passages(masked)[1:]:
        if passage.kind == "cell" and passage.column:
            continue  # A row stays whole.
        # A list's dash and an opening asterisk belong to the sentence that follows them.
        start = passage.offsets[0]
        line = masked.rfind("\n", 0, start) + 1
        opening = re.fullmatch(r"[\W_]*(?:\d{1,2}[.)][\W_]*)?", masked[line:start])
        starts.add(line if opening else len(masked[:start].rstrip("*_`")))
    cuts = [*sorted(starts), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if start < end]


def marked(kind: str, lang: str, name: str = "") -> str:
    return f" **({wording(lang)[f'mark_{kind}'].format(foreign(name))})**"


def standing_labels(finding: Evidence, lang: str) -> list[str]:
    """What must be said wherever this finding is used."""
    words = wording(lang)
    labels = [] if finding.status == "current" else [words[f"label_{finding.status}"]]
    if finding.doubtful:
        labels.append(words["source_says"].format(spelled_out(finding.excerpt)))
    return labels


def labelled(labels: Sequence[str]) -> str:
    return f" ({foreign(', '.join(dict.fromkeys(labels)))})" if labels else ""


def _check_cites(sentence: Parsed) -> None:
    has_words = any(map(str.isalpha, sentence.plain))
    cites = sentence.cited or sentence.asides or sentence.citation_spans
    if has_words and not cites and all(fault.kind == "unsourced" for fault in sentence.faults):
        sentence.faults.append(Fault("uncited", "it cites nothing: cite a finding, or remove it"))


def _check_standing(sentence: Parsed, cited_in_section: Sequence[Evidence]) -> None:
    """A superseded figure may be told, in a section that also tells the one in force."""
    for old in (finding for finding in sentence.cited if finding.status == "superseded"):
        current = [
            (number, finding)
            for number, finding in enumerate(sentence.briefing.findings, start=1)
            if (finding.subject, finding.criterion) == (old.subject, old.criterion)
            and finding.status != "superseded"
        ]
        if current and not any(finding in cited_in_section for _, finding in current):
            advice = f"it gives a superseded value, and not f{current[0][0]}, which replaces it"
            sentence.faults.append(Fault("superseded", advice))


def _written_out(sentence: Parsed) -> Sentence:
    text, lang = sentence.text, sentence.briefing.lang
    ending = _ENDING.search(text)
    end = ending.start() if ending else len(text)
    # Where, in which order at that place, up to where it replaces the draft, and with what.
    edits: list[tuple[int, int, int, str]] = []
    told = set()
    for figure in sentence.figures:
        if figure.printed is not None:
            edits.append((figure.start, 2, figure.end, foreign(figure.printed)))
        sources = figure.sources if figure.working else figure.sources[:1]
        standing = [label for source in sources for label in standing_labels(source, lang)]
        told |= {replace(source, cell=None) for source in sources}
        if figure.working:  # Its unit may follow the result, so its labels go with the working.
            figure.working += "".join(f", {label}" for label in [*figure.labels, *standing])
        else:
            edits.append((figure.end, 0, figure.end, labelled([*figure.labels, *standing])))
    edits += [(start, 2, stop, "") for start, stop in sentence.citation_spans]
    # The label already says so, and is no reason to call the dossier partial.
    faults = [fault for fault in sentence.faults if fault.kind != "superseded"]
    for fault in faults:
        at = end if fault.at is None else min(fault.at, end)
        edits.append((at, 1, at, marked(fault.kind, lang, fault.name)))

    body, done = "", 0
    for start, _, stop, inserted in sorted(edits):
        body += text[done:start] + inserted
        done = max(done, stop)
    body = (body + text[done:end]).rstrip(" ")

    untold = [finding for finding in sentence.cited if replace(finding, cell=None) not in told]
    body += labelled([label for finding in untold for label in standing_labels(finding, lang)])
    if workings := [figure.working for figure in sentence.figures if figure.working]:
        body += f" ({foreign('; '.join(workings))})"
    body += citation(sentence.cited)
    words = wording(lang)
    body += "".join(f" \\[{words[f'cites_{name}']}\\]" for name in dict.fromkeys(sentence.asides))
    return Sentence(text.strip(), body, text[max(done, end) :], sentence.cited, sentence.faults)
