"""True claims are written from random tables, then corrupted."""

from dataclasses import dataclass, replace
from decimal import Decimal

from hypothesis import assume, given
from hypothesis import strategies as st

from agentlab.analyst.claims import check_report
from agentlab.figures.formatting import format_money, format_month, format_percent
from tests.analyst.claims.tables import DATA, Table, months, random_table, table

NAMES = ["Lille", "Saint-Malo", "Île Verte", "New York", "Zone 7", "K2", "R&D", "O'Neil"]
WORDINGS = {
    "total": {
        "fr": "{member} a réalisé {figure} en {year}.",
        "en": "## {year}\n\n| Site | Revenue |\n|-|-|\n| {member} | **{figure}** |",
    },
    "month": {
        "fr": "## {member}\n\n- {month} : {figure}",
        "en": "In {month}, {member} brought in {figure}.",
    },
    "share": {
        "fr": "{member} pèse {figure} du CA {year}.",
        "en": "{member}'s share of {year} revenue was {figure}.",
    },
    "growth": {
        "fr": "{member} : {figure} en {year} sur un an.",
        "en": "{member} moved {figure} year over year in {year}.",
    },
}


@dataclass(frozen=True)
class Case:
    data: Table
    kind: str
    lang: str
    member: str
    year: int
    month: int

    def figure(self, factor=1):
        total, year = self.data.total, str(self.year)
        own = total(self.member, year) * factor
        if self.kind == "share":
            return format_percent(own / total(year), self.lang)
        if self.kind == "growth":
            ratio = own / total(self.member, str(self.year - 1)) - 1
            return format_percent(ratio, self.lang, signed=True)
        if self.kind == "month":
            own = total(self.member, f"{year}-{self.month:02}") * factor
        return format_money(own, "EUR", self.lang, 2)

    def text(self, figure):
        month = format_month(f"{self.year}-{self.month:02}", self.lang)
        wording = WORDINGS[self.kind][self.lang]
        return wording.format(member=self.member, year=self.year, month=month, figure=figure)

    def claim(self, figure):
        [claim] = check_report(self.text(figure), self.data.sales)
        return claim


@st.composite
def cases(draw):
    members = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True))
    first = draw(st.integers(2015, 2030))
    data = random_table(draw(st.integers(0, 10**6)), {"Site": members}, months(first, 36), "EUR")
    kind, lang = draw(st.sampled_from(list(WORDINGS))), draw(st.sampled_from(["fr", "en"]))
    year, month = first + draw(st.integers(1, 2)), draw(st.integers(1, 12))
    return Case(data, kind, lang, members[0], year, month)


@given(cases())
def test_a_true_claim_is_verified(case):
    assert case.claim(case.figure()).verdict == "verified"


@given(cases(), st.sampled_from(["0.001", "0.9", "0.98", "1.02", "1.3", "1000"]))
def test_a_corrupted_figure_is_wrong_and_its_correction_is_right(case, factor):
    figure = case.figure(Decimal(factor))
    text, claim = case.text(figure), case.claim(figure)
    assert claim.verdict == "wrong"
    assert text[claim.start : claim.end] == figure
    if claim.correction is not None or case.kind != "growth":
        assert case.claim(claim.correction).verdict == "verified"


@given(cases(), st.booleans())
def test_the_figure_of_another_member_or_year_is_wrong(case, by_member):
    other_member = next(name for name in case.data.members("Site") if name != case.member)
    other_year = next(int(year) for year in case.data.years[1:] if int(year) != case.year)
    other = replace(case, member=other_member) if by_member else replace(case, year=other_year)
    assume(other.figure() != case.figure())
    assert case.claim(other.figure()).verdict == "wrong"


@given(cases())
def test_only_the_leader_leads(case):
    members = case.data.members("Site")
    leader = max(members, key=lambda member: case.data.total(member, str(case.year)))
    for member in members:
        [claim] = check_report(f"{member} arrive en tête en {case.year}.", case.data.sales)
        assert claim.expected == leader
        assert claim.verdict == ("verified" if member == leader else "wrong")


WORDS = sorted(set((DATA / "claims.jsonl").read_text(encoding="utf-8").replace("\\n", " ").split()))


@given(st.lists(st.sampled_from([*WORDS, "\n", "\n\n# ", "\n|-|-|\n"]), max_size=40).map(" ".join))
def test_any_jumble_of_words_gives_claims_that_point_into_it(text):
    for claim in check_report(text, table("audio").sales):
        assert text[claim.start] == claim.text[0]
        assert (claim.verdict == "unchecked") == (claim.expected is None)
