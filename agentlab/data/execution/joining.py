"""The sales with the tables that they refer to. A join keeps each row of sales, exactly once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from agentlab.data.execution.fitting import Headers, header_key
from agentlab.data.execution.links import BARE_KEYS, Link, find_link
from agentlab.data.execution.plan import FILE
from agentlab.data.execution.remarks import Remarks
from agentlab.data.execution.stacking import Stack, is_beside_sales
from agentlab.data.parsing.roles import is_document
from agentlab.data.parsing.words import words
from agentlab.data.questions import listed
from agentlab.data.recipe import Join, quoted
from agentlab.data.sources.table import MONEY, SHEET, RawTable
from agentlab.data.sources.workspace import Workspace, csv_sql
from agentlab.errors import UserError

NAME_WORDS = ("name", "nom", "nombre", "nome", "title", "libelle", "description")


@dataclass(frozen=True)
class Lookup:
    stack: Stack
    join: Join
    relation: str
    """Its distinct rows, with one for each key."""
    names: dict[str, str]
    """What each of its columns is called among the sales."""


@dataclass
class Joined:
    sales: Stack
    table: RawTable
    lookups: list[Lookup] = field(default_factory=list)

    @property
    def stacks(self) -> list[Stack]:
        return [self.sales, *(lookup.stack for lookup in self.lookups)]


def unreferenced(stacks: Sequence[Stack]) -> list[Stack]:
    """The tables that may hold the sales: those that are no other's lookup table."""
    main = [stack for stack in stacks if not stack.table.optional]
    main = [stack for stack in main if not is_beside_sales(stack.parts[0])] or main
    if len(main) == 1:
        return main
    reach = [
        [other for table, other, link in _lookup_chain(stack, main) if _covers(table, other, link)]
        for stack in main
    ]
    roots: list[Stack] = []
    reached: list[Stack] = []
    for stack, others in sorted(
        zip(main, reach, strict=True), key=lambda pair: (-len(pair[1]), -len(pair[0].table.sample))
    ):
        if not any(stack is other for other in reached):
            roots.append(stack)
            reached += others
    return roots


def _covers(table: Stack, other: Stack, link: Link) -> bool:
    """Lines refer to most orders. A table that refers to few, such as complaints, is no lines."""
    if not is_document(link.column) or not table.table.complete:
        return True
    return 2 * table.table.column(link.column).distinct >= other.table.column(link.key).distinct


def _lookup_chain(sales: Stack, stacks: Sequence[Stack]) -> list[tuple[Stack, Stack, Link]]:
    """Each table that the sales refer to, directly or not, after the one that refers to it."""
    chain, reached = [], [sales]
    for table in reached:
        for other in stacks:
            if any(other is known for known in reached):
                continue
            if (link := find_link(table, other)) and link.is_lookup:
                chain.append((table, other, link))
                reached.append(other)
    return chain


def join_tables(
    sales: Stack, stacks: Sequence[Stack], stated: Sequence[Join], workspace: Workspace
) -> Joined:
    """By the `stated` joins of a recipe, or else on the keys that the tables show."""
    joined = Joined(sales, sales.table)
    for join in stated:
        other = _named_table(join, [stack for stack in stacks if stack is not sales])
        _add_lookup(joined, other, join, workspace)
    for table, other, link in () if stated else _lookup_chain(sales, stacks):
        names = next((each.names for each in joined.lookups if each.stack is table), {})
        why = f"It has one row for each {link.key}."
        join = Join(table=other.stem, on={names.get(link.column, link.column): link.key}, why=why)
        try:
            _add_lookup(joined, other, join, workspace)
        except UserError:
            if not other.table.optional:
                raise
    return joined


def _named_table(join: Join, stacks: Sequence[Stack]) -> Stack:
    """The nearest name among the tables that have the keys: exports are often named by date."""
    able = [stack for stack in stacks if all(map(stack.table.find, join.on.values()))]
    if not able or not join.on:
        raise UserError(
            f"The recipe joins {join.table!r} on {listed(join.on.values())}, which no other file"
            " has.",
            hint="Pass that file too, or edit the recipe's [[join]].",
        )
    wanted = header_key(join.table)
    return max(able, key=lambda s: SequenceMatcher(None, wanted, header_key(s.stem)).ratio())


def _key_sql(column: str) -> str:
    """A spreadsheet or pandas may have written the key 12 as 12.0."""
    key = f"trim({column})"
    return f"CASE WHEN ends_with({key}, '.0') THEN {key}[:-3] ELSE {key} END"


def _condition(join: Join) -> str:
    return " AND ".join(
        f"{_key_sql(f'sales.{quoted(ours)}')} = {_key_sql(f'lookup.{quoted(theirs)}')}"
        for ours, theirs in join.on.items()
    )


def _add_lookup(joined: Joined, other: Stack, join: Join, workspace: Workspace) -> None:
    table = joined.table
    on = {table.column(ours).name: other.table.column(key).name for ours, key in join.on.items()}
    join = join.model_copy(update={"on": on})
    carried = [header for header in other.table.headers if header not in (FILE, SHEET)]
    relation = _one_row_for_each_key(other, carried, join, workspace)

    names: dict[str, str] = {}
    for header in carried:
        # The price on a line is the one that was paid, and the catalogue's would only rival it.
        is_overridden = table.find(header) and other.table.column(header).figure in MONEY
        if header not in on.values() and not is_overridden:
            names[header] = _free_name(header, next(iter(on)), [*table.headers, *names.values()])
    added = "".join(f", lookup.{quoted(old)} AS {quoted(new)}" for old, new in names.items())
    keys = ", ".join(
        f"coalesce(sales.{quoted(ours)}, lookup.{quoted(theirs)}) AS {quoted(ours)}"
        for ours, theirs in on.items()
    )

    def extended(rows: str, is_whole: bool = True) -> str:
        side = "FULL" if join.keep_unmatched and is_whole else "LEFT"
        return (
            f"SELECT sales.* REPLACE ({keys}){added} FROM {rows} AS sales"
            f" {side} JOIN {relation} AS lookup ON {_condition(join)}"
        )

    view = workspace.new_name("joined")
    workspace.fetch(f"CREATE VIEW {view} AS {extended(table.relation)}")
    path, _ = workspace.save((*row, rank) for rank, row in enumerate(table.sample))
    ranked = extended(csv_sql(path, [*table.headers, "_rank_"]), table.complete)
    sample = workspace.fetch(f"SELECT * EXCLUDE _rank_ FROM ({ranked}) ORDER BY _rank_::INT")
    numbers = {names[header] for header in other.table.typed_numbers if header in names}
    joined.table = replace(
        table,
        headers=[*table.headers, *names.values()],
        sample=list(sample),
        relation=view,
        typed_numbers=table.typed_numbers | numbers,
    )
    joined.lookups.append(Lookup(other, join, relation, names | {k: c for c, k in on.items()}))


def _one_row_for_each_key(
    other: Stack, columns: Sequence[str], join: Join, workspace: Workspace
) -> str:
    relation = workspace.new_name("lookup")
    keys = [quoted(key) for key in join.on.values()]
    workspace.fetch(
        f"CREATE TEMP TABLE {relation} AS SELECT DISTINCT {', '.join(map(quoted, columns))}"
        f" FROM {other.table.relation} WHERE {' AND '.join(f'{key} NOT NULL' for key in keys)}"
    )
    repeated = workspace.fetch(
        f"SELECT concat_ws(', ', {', '.join(map(_key_sql, keys))}), count(*) FROM {relation}"
        " GROUP BY ALL HAVING count(*) > 1 ORDER BY ALL LIMIT 1"
    )
    if repeated:
        [(key, rows)] = repeated
        raise UserError(
            f"{other.table.name} has {rows} different rows for {listed(join.on.values())} {key!r}:"
            " joining it would count those sales more than once.",
            hint="Keep one row for each key in that file, or leave the file out.",
        )
    return relation


def _free_name(header: str, key: str, taken: Sequence[str]) -> str:
    """Among the sales, the bare `name` of a table of products is the `product name`.

    The word comes from the key, since a model sees headers and must not see a file's name.
    """
    subject = " ".join(word for word in words(key) if word not in BARE_KEYS)
    headers = Headers(taken, {})
    name = header
    if headers.find(name) or header_key(name) in ("id", *NAME_WORDS):
        name = f"{subject} {header}".strip()
    while headers.find(name):
        name += " 2"
    return name


def join_remarks(joined: Joined, stacks: Sequence[Stack], workspace: Workspace) -> Remarks:
    """What the joins could not match, and the tables that they could not use."""
    remarks = Remarks()
    for lookup in joined.lookups:
        name, keys = lookup.stack.table.name, ", ".join(map(quoted, lookup.join.on))
        ours, theirs = (quoted(key) for key in next(iter(lookup.join.on.items())))
        [(unmatched, unreferenced_rows)] = workspace.fetch(f"""
            SELECT sum(sales._rows_) FILTER (lookup.{theirs} IS NULL AND sales.{ours} NOT NULL),
                count(*) FILTER (sales._rows_ IS NULL)
            FROM (SELECT {keys}, count(*) AS _rows_ FROM {joined.table.relation} GROUP BY ALL) sales
            FULL JOIN {lookup.relation} AS lookup ON {_condition(lookup.join)}
        """)
        remarks.add("joined", table=name, column=", ".join(lookup.join.on))
        if unmatched:
            remarks.add("unjoined_rows", table=name, count=unmatched)
        if unreferenced_rows and is_document(next(iter(lookup.join.on))):
            remarks.add("orders_without_lines", table=name, count=unreferenced_rows)
    for stack in stacks:
        if any(stack is used for used in joined.stacks):
            continue
        link = next(filter(None, (find_link(used, stack) for used in joined.stacks)), None)
        if stack.table.optional:
            remarks.add("unused_sheet", table=stack.table.name)
        elif link and not link.is_lookup:
            remarks.add("multiplying_table", table=stack.table.name, column=link.key)
        else:
            remarks.add("unused_table", table=stack.table.name)
    return remarks
