from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab import api
from agentlab.data.facts import FactBook
from agentlab.data.opening import open_dataset
from agentlab.data.query import REVENUE, Period, Query, TimeUnit, run_query
from tests.questions.shop import save


def table(cli, *flags, source="shop.csv"):
    outcome = cli("query", source, *flags, "--json")
    assert outcome.code == 0, outcome.stderr
    return {"/".join(map(str, row["by"].values())): row for row in outcome.json["rows"]}


def values(cli, *flags, source="shop.csv"):
    return {label: row["value"] for label, row in table(cli, *flags, source=source).items()}


def test_every_measure_in_one_scan_agrees_with_pandas(cli, shop):
    discounts = (shop.Sales * shop.Discount / (1 - shop.Discount)).sum()
    expected = {
        "revenue": shop.Sales.sum(),
        "units": shop.Quantity.sum(),
        "rows": len(shop),
        "orders": 299,
        "customers": 4,
        "average_order": shop.Sales.sum() / 299,
        "average_price": shop.Sales.sum() / shop.Quantity.sum(),
        "profit": shop.Profit.sum(),
        "cost": shop.Sales.sum() - shop.Profit.sum(),
        "margin": 100 * shop.Profit.sum() / shop.Sales.sum(),
        "discounts": discounts,
        "discount_rate": 100 * discounts / (shop.Sales.sum() + discounts),
        "sum(Quantity)": shop.Quantity.sum(),
        "mean(Discount)": shop.Discount.mean(),
        "median(Sales)": shop.Sales.median(),
        "min(Profit)": shop.Profit.min(),
        "distinct(Region)": 3,
        "max(Date)": "2025-06-13",
    }
    answer = api.query("shop.csv", list(expected))
    assert answer.rows[0]["values"] == pytest.approx(expected)
    assert answer.sql.count("FROM") == 1


@pytest.mark.parametrize(
    ("key", "labels"),
    [
        ("hour", lambda dates: dates.dt.hour.astype(str)),
        ("weekday", lambda dates: dates.dt.day_name()),
        ("day", lambda dates: dates.dt.strftime("%Y-%m-%d")),
        ("week", lambda dates: dates.dt.strftime("%G-W%V")),
        ("month", lambda dates: dates.dt.strftime("%Y-%m")),
        ("quarter", lambda dates: dates.dt.to_period("Q").dt.strftime("%Y-Q%q")),
        ("year", lambda dates: dates.dt.strftime("%Y")),
    ],
)
def test_units_of_time_come_in_order_of_time(cli, shop, key, labels):
    found = values(cli, "--get", "revenue", "--by", key)
    assert found == pytest.approx(shop.groupby(labels(shop.Date)).Sales.sum().to_dict())
    first = {"hour": ["8", "9", "10"], "weekday": ["Monday", "Tuesday", "Wednesday"]}
    assert list(found)[:3] == first.get(key, sorted(found)[:3])


def test_members_come_largest_first_and_blanks_are_a_group(cli, shop):
    expected = shop.fillna("None").groupby("Region").Sales.sum().sort_values(ascending=False)
    found = values(cli, "--get", "revenue", "--by", "region")
    assert list(found) == list(expected.index)
    assert found == pytest.approx(expected.to_dict())
    best = shop.groupby(shop.Date.dt.strftime("%Y-%m")).Sales.sum().nlargest(2)
    assert list(values(cli, "--get", "revenue", "--by", "month", "--top", 2)) == list(best.index)


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--where", "region=NORTH,south"], lambda s: s.Region.isin(["North", "South"])),
        (["--where", "Region!=North"], lambda s: s.Region != "North"),
        (["--where", "Region="], lambda s: s.Region.isna()),
        (["--where", "Product=etagere"], lambda s: s.Product == "Étagère"),
        (["--where", "Product=lamp, brass"], lambda s: s.Product == "Lamp, brass"),
        (["--where", "Quantity=1,2"], lambda s: s.Quantity <= 2),
        (["--where", "Discount>=0,25"], lambda s: s.Discount == 0.25),
        (
            ["--where", "Discount>0", "--where", "Sales<100"],
            lambda s: s.eval("Discount>0 & Sales<100"),
        ),
        (["--where", "weekday=lundi"], lambda s: s.Date.dt.day_of_week == 0),
        (["--where", "Date<=2023-01-31"], lambda s: s.Date < "2023-02-01"),
        (["--from", "2024-03", "--to", "2024"], lambda s: s.Date.between("2024-03", "2025")),
    ],
)
def test_conditions_are_read_as_people_type_them(cli, shop, flags, kept):
    found = values(cli, "--get", "revenue", *flags)
    assert found == pytest.approx({"": shop[kept(shop)].Sales.sum()})


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--get", "revenue", "--where", "Region=Nroth"], "Did you mean 'North'"),
        (["--get", "revenue", "--where", "Customer=Vidal"], "Did you mean 'Nora Vidal'"),
        (["--get", "revenue", "--where", "Region=North,Atlantis"], "'Atlantis'"),
        (["--get", "revenue", "--where", "Product=x' OR 1=1 --"], "No row has"),
        (["--get", "revenue", "--where", "Discount>lots"], "a number"),
        (["--get", "revenue", "--by", "Regoin"], "Did you mean 'Region'"),
        (["--get", "revenu"], "Did you mean 'revenue'"),
        (["--get", "Quantity"], "sum(Quantity)"),
        (["--get", "mean(Product)"], "holds text"),
        (["--get", "win_rate"], "won and lost deals"),
        (["--get", "attainment"], "--targets"),
        (["--get", "revenue", "--from", "2030"], "2025-06-13"),
        (["--get", "revenue", "--to", "2023", "--against", "year_before"], "far enough"),
        (["--get", "revenue", "--where", "year=2023,2025", "--against", "previous"], "own dates"),
        (["--get", "share(margin)"], "no shares"),
    ],
)
def test_what_cannot_be_answered_is_refused_and_never_zero(cli, shop, flags, said):
    assert said in cli("query", "shop.csv", *flags).refusal()


def test_conditions_that_no_row_meets_are_said_to_be_so(cli, shop):
    outcome = cli("query", "shop.csv", "--get", "revenue", "--where", "Quantity>9")
    assert (outcome.code, outcome.stderr.strip()) == (0, "No row meets these conditions.")


def test_a_share_is_of_the_total_that_the_filter_on_its_key_leaves_whole(cli, shop):
    expected = 100 * shop[shop.Region == "North"].Sales.sum() / shop.Sales.sum()
    flags = ("--get", "share(revenue)", "--where", "Region=North")
    assert values(cli, *flags) == pytest.approx({"": expected})
    assert values(cli, *flags, "--by", "Region") == pytest.approx({"North": expected})


def test_an_unfinished_period_faces_the_same_days_of_the_earlier_one(cli, shop):
    def sold(first, last):
        return pytest.approx(shop[shop.Date.between(first, f"{last} 23:59")].Sales.sum())

    flags = ("--get", "revenue", "--against")
    year = table(cli, *flags, "year_before")[""]
    assert year["value"] == sold("2025-01-01", "2025-06-13")
    assert year["before"] == sold("2024-01-01", "2024-06-13")
    assert table(cli, *flags, "previous")[""]["before"] == sold("2025-05-01", "2025-05-13")
    years = table(cli, *flags, "year_before", "--by", "year")
    assert [row["before"] for row in years.values()] == [
        None,
        sold("2023-01-01", "2023-12-31"),
        year["before"],
    ]
    march = table(cli, *flags, "previous", "--where", "month=2024-03")[""]
    assert march["before"] == sold("2024-02-01", "2024-02-29")


def test_a_member_that_vanished_has_the_largest_fall(cli):
    lines = ["2024-01-01,Ash,90", "2024-12-31,Elm,50", "2025-01-01,Elm,20", "2025-12-31,Yew,5"]
    save("a.csv", "\n".join(["Date,Client,Amount", *lines]))
    flags = ("--get", "revenue", "--by", "Client", "--against", "year_before", "--order", "fall")
    found = table(cli, *flags, source="a.csv")
    assert [(name, row["change"], row["growth"]) for name, row in found.items()] == [
        ("Ash", -90, -100),
        ("Elm", -30, -60),
        ("Yew", 5, None),
    ]


def test_a_win_rate_counts_the_lost_deals_that_revenue_leaves_out(cli):
    stages = [
        "Closed Won",
        "Closed Lost",
        "Closed Lost",
        "Closed Won",
        "Closed Lost",
        "Negotiation",
    ]
    lines = [f"Deal {n},2025-0{n}-10,{stage},{n}00" for n, stage in enumerate(stages, start=1)]
    save("deals.csv", "\n".join(["Deal Name,Close Date,Deal Stage,Amount", *lines]))
    found = api.query("deals.csv", ["win_rate", "revenue", "rows"]).rows[0]["values"]
    assert found == {"win_rate": 40, "revenue": 500, "rows": 2}


def test_a_table_with_no_revenue_and_no_date_can_be_queried(cli):
    save("cats.csv", "Breed,Weight\nManx,4.5\nManx,5.5\nSphynx,3\n")
    found = values(cli, "--get", "mean(weight)", "--by", "breed", source="cats.csv")
    assert found == {"Manx": 5, "Sphynx": 3}
    assert (
        "no column is clearly the revenue" in cli("query", "cats.csv", "--get", "revenue").refusal()
    )
    assert "date" in cli("query", "cats.csv", "--get", "rows", "--by", "month").refusal()


def test_months_cannot_be_cut_into_days(cli):
    save("a.csv", "Month,Amount\n2025-01,10\n2025-02,20\n2025-03,40\n")
    assert values(cli, "--get", "revenue", "--from", "2025-02", source="a.csv") == {"": 60}
    for flags in (["--by", "weekday"], ["--from", "2025-02-10"]):
        assert "tell the month" in cli("query", "a.csv", "--get", "revenue", *flags).refusal()


def test_the_terminal_keeps_labels_as_text_and_figures_whole(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    save("a.csv", "Product,Amount\n[red]\x1b[2Jdesk,123456789.5\nlamp,2\n")
    outcome = cli("query", "a.csv", "--get", "revenue", "--by", "Product", "--out", "kept")
    assert "[red]" in outcome.stdout
    assert "\x1b" not in outcome.stdout
    assert "123,456,789.50" in outcome.stdout
    assert "123456789.5" in Path("kept/query.json").read_text()


def test_ranks_and_directions_are_facts_that_say_what_they_are():
    lines = ["2024-01-01,Ash,10", "2024-12-31,Elm,40", "2025-01-01,Elm,20", "2025-12-31,Ash,20"]
    with open_dataset([save("a.csv", "\n".join(["Date,Client,Amount", *lines]))]) as dataset:
        result = run_query(dataset, Query([REVENUE], ["Client"], against="year_before"))
        facts = FactBook(dataset, "fr").add_by_row(result)[1]
    assert [fact.text for fact in facts] == ["Elm", "20", "40", "en baisse", "-20", "-50,0\u00a0%"]
    assert facts[0].label.startswith("Client au rang 1 ex æquo")
    assert facts[2].label == "chiffre d'affaires, Client = Elm, 2024"


def test_the_fact_of_an_unfinished_month_names_its_days(shop):
    with open_dataset(["shop.csv"]) as dataset:
        facts = FactBook(dataset, "en").add(run_query(dataset, Query([REVENUE], [TimeUnit.MONTH])))
    assert [fact.label for fact in facts[-2:]] == [
        "revenue, May 2025",
        "revenue, 1 June 2025 to 13 June 2025",
    ]


@given(
    st.dates(date(1990, 1, 1), date(2090, 1, 1)),
    st.sampled_from([unit for unit in TimeUnit if unit.is_calendar]),
)
def test_a_period_holds_its_day_and_follows_the_previous_one(day, unit):
    period = unit.period_of(day)
    assert day in period
    assert period == Period.parse(unit.label_of(period.last))
    assert period.previous() == unit.period_of(period.first - timedelta(days=1))
    assert period.year_before().unit is unit
