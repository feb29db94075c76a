"""One spelling for labels that differ only by case or spaces."""

from agentlab.analyst.reading.parsing.personal import CONTACT_PATTERN, is_personal
from agentlab.analyst.reading.parsing.vocabulary import PLACEHOLDERS
from agentlab.analyst.reading.sources.workspace import Workspace, literal
from agentlab.analyst.sales import Dimension

_JUDGED_LABELS = 200


def tidy_sql(label: str) -> str:
    """Single spaces, no ".0" after a code, and NULL for a placeholder."""
    spaced = rf"trim(regexp_replace(nfc_normalize({label}), '[\s\pZ\x{{200B}}]+', ' ', 'g'))"
    tidy = rf"regexp_replace({spaced}, '^([0-9]+)\.0$', '\1')"
    missing = ", ".join(map(literal, PLACEHOLDERS))
    return f"CASE WHEN lower({spaced}) NOT IN ({missing}) THEN {tidy} END"


def unify(workspace: Workspace, key: str, part: int, name: str) -> Dimension:
    """Respells a column of `cells` the way that the file most often does."""
    workspace.fetch(
        f"CREATE OR REPLACE TABLE spellings AS SELECT raw, n, {tidy_sql('raw')} AS tidy FROM"
        f" (SELECT {key} AS raw, sum(n) AS n FROM cells WHERE part = {part} GROUP BY 1)"
    )
    [(members, untidy, spellings, contacts)] = workspace.fetch(
        "SELECT count(DISTINCT lower(tidy)), count(raw) FILTER (raw IS DISTINCT FROM tidy),"
        f" count(tidy), bool_or(regexp_matches(lower(tidy), {literal(CONTACT_PATTERN)}))"
        " FROM spellings"
    )
    if untidy or spellings > members:
        workspace.fetch(
            f"UPDATE cells SET {key} = label FROM (SELECT raw, first(tidy) OVER (PARTITION BY"
            " lower(tidy) ORDER BY uses DESC, tidy IN (upper(tidy), lower(tidy)), tidy) AS label"
            " FROM (SELECT *, sum(n) OVER (PARTITION BY tidy) AS uses FROM spellings))"
            f" WHERE {key} = raw AND raw IS DISTINCT FROM label"
        )
    commonest = workspace.fetch(
        f"SELECT tidy FROM spellings WHERE tidy NOT NULL"
        f" ORDER BY n DESC, tidy LIMIT {_JUDGED_LABELS}"
    )
    return Dimension(name, members, contacts or is_personal(name, [row[0] for row in commonest]))
