"""Headers that are periods, in a table that has its months or years as columns."""

import re
from typing import NamedTuple

from agentlab.data.parsing.dates import month_number, possible_date, year_in
from agentlab.figures.text import fold

_PROVISIONAL = re.compile(r" ?(\*+|\((p|r|prov[a-z.]*)\))$")


class Period(NamedTuple):
    label: str
    """A date as written, `2025-M1`, `M1`, `2025-Q1`, `Q1`, `2025-H1`, `2025` or `2024–2025`."""
    figure: str
    """The rest of the header: "ca" in "CA janvier"."""

    @property
    def months(self) -> int:
        if re.fullmatch("[0-9]{4}(–[0-9]{4})?", self.label):
            return 12
        return 6 if "H" in self.label else 3 if "Q" in self.label else 1


def span_in(header: str) -> Period | None:
    """A fiscal year or a season: "2021-22", "Sales FY2021/2022"."""
    text = fold(header)
    span = re.search(r"(?:fy ?)?(?<!\d)((?:19|20)\d\d) ?[-–/_] ?(?:19|20)?(\d\d)(?![\d/-])", text)
    if not span or (int(span[1]) + 1) % 100 != int(span[2]):
        return None
    return Period(f"{span[1]}–{int(span[1]) + 1}", text.replace(span[0], "").strip(" _-"))


def period_in(header: str) -> Period | None:
    """On its own, "2011-12" is a month."""
    if (span := span_in(header)) and int(span.label[-2:]) > 12:
        return span
    text = _PROVISIONAL.sub("", fold(header))
    if not re.fullmatch(r"[0-9.,]{5}|[0-9]{7,}|[0-9]+[.,][0-9]+", text) and possible_date(text):
        return Period(text, "")
    if re.fullmatch(r"[0-9\W]{5,}", text):
        return None
    text = re.sub(r"\bfy ?(?=\d\d\b)", "20", text.replace("_", "-"))
    tokens = re.findall(r"(?:19|20)\d\d-\d\d|\b[mqtsh]\d\d?\b|\d+|[^\W\d_]+|[%€$£]", text)
    year = year_in(text)
    within = [(token, part) for token in tokens if (part := _part_of_year(token))]
    if len(within) > 1 or not (year or within):
        return None
    figure = [token for token in tokens if token not in (year, "fy", *dict(within))]
    if within and not year and figure and re.fullmatch(r"\d\d", figure[-1]):
        year = f"20{figure.pop()}"
    label = "-".join(filter(None, [year, *dict(within).values()]))
    return Period(label, " ".join(figure)) if len(figure) < 5 else None


def _part_of_year(token: str) -> str | None:
    if re.fullmatch(r"[qt][1-4]", token):
        return f"Q{token[1]}"
    if re.fullmatch(r"[sh][12]", token):
        return f"H{token[1]}"
    month = None if token.isdigit() else month_number(token.rpartition("-")[2])
    return f"M{month}" if month else None
