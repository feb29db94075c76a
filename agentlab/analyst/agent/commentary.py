"""A model's Markdown, made harmless and sorted into the report's sections."""

import re
from collections import defaultdict

from agentlab.analyst.report.document import Commentary
from agentlab.figures.text import fold

_SECTIONS = {
    "answer": r"reponse|answer|question",
    "key_figures": r"chiffres? cles?|key (?:figures|numbers|metrics)|indicateurs",
    "trends": r"tendances?|trends?",
    "charts": r"graphiques?|charts?|visuali[sz]ations?",
    "recommendations": r"recomm[ae]ndations?|preconisations|next steps|action plan|plan d.actions?"
    r"|(?:recommended |proposed )?\bactions(?: \w+)?$",
}
_HEADING = re.compile(r"\s*(?:(?P<level>#{1,6})\s+(?P<title>.*)|\*\*(?P<bold>[^*]+)\*\*\s*:?\s*)")
_TAGGED = re.compile(
    r"<(language|file|first_lines|question|wrong)>.*?</\1>|</?(?:draft|facts|commentary)>",
    re.DOTALL,
)
# In order. Whatever the checker would skip is removed or unwrapped, so no figure hides in it.
_CLEANING = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\r\n?|[\x0b\x0c\x85\u2028\u2029]", "\n"),
        (r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", ""),
        (r"\A\s*```(?:markdown|md)?\n((?s:.*))\n```\s*\Z", r"\1"),
        (r"^ *```(?s:.*?)^ *``` *$", ""),
        (r"!\[[^\]\n]*\]\([^)\n]*\)|^ *\[[^\]\n]+\]: *\S+ *$", ""),
        (r"\[([^\]\n]*)\]\([^)\n]*\)", r"\1"),
        (r"(?:sandbox|attachment|file|https?):/[^\s)]*|~~[^~\n]*~~|~~+|`", ""),
        (r"^(?:[ \t]*>)+", ""),
        (r"^[ \t]*(?:[-*_=][ \t]*){3,}$|^[ \t]*(?:-{1,2}|={1,2})[ \t]*$", ""),
        (r"\t|(?<=\S) {2,}", " "),
        (r"^ {4,}", "   "),
        (r"\\?([<\[])", r"\\\1"),
    )
]


def without_echo(markdown: str, facts: str) -> str:
    """Less what a model retyped of its message: the tags, and the tables that the report keeps."""
    markdown = _TAGGED.sub("", markdown)
    tables = {block.strip() for block in facts.split("\n\n") if block.startswith(("|", "### "))}
    return "\n\n".join(block for block in markdown.split("\n\n") if block.strip() not in tables)


def commentary_of(markdown: str, *, has_question: bool) -> Commentary:
    """Text under no known heading is the answer to the question, or comments the key figures."""
    for pattern, replacement in _CLEANING:
        markdown = pattern.sub(replacement, markdown)
    lines: dict[str, list[str]] = defaultdict(list)
    section = first = "answer" if has_question else "key_figures"
    for line in markdown.split("\n"):
        heading = _HEADING.fullmatch(line)
        named = _section_named(heading) if heading else None
        if named:
            section = first if named == "answer" else named
        elif not (heading and heading["level"]):
            lines[section].append(line)
        elif heading["level"] != "#":
            # Below code's own headings, so that its subject ends where code's next table starts.
            lines[section].append(f"#### {heading['title']}")
    texts = {name: re.sub(r"\n{3,}", "\n\n", "\n".join(lines[name])).strip() for name in _SECTIONS}
    return Commentary(**texts)


def _section_named(heading: re.Match[str]) -> str | None:
    """`## Tendances 2025` opens a section; lower down, only the bare name does."""
    title = re.sub(r"^[\W\d_]+", "", fold(heading["title"] or heading["bold"]).replace("-", " "))
    match = re.search if heading["level"] in ("#", "##") else re.fullmatch
    return next(
        (name for name, words in _SECTIONS.items() if match(words, title.strip(" :*"))), None
    )
