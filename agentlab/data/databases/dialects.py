"""One query, written for each engine. Nothing is created in the user's database."""

from sqlglot import ErrorLevel, exp

DIALECTS = {
    "bigquery": "bigquery",
    "databricks": "databricks",
    "mariadb": "mysql",
    "mssql": "tsql",
    "mysql": "mysql",
    "postgresql": "postgres",
    "redshift": "redshift",
    "snowflake": "snowflake",
    "trino": "trino",
}
"""SQLGlot's name for each of SQLAlchemy's."""


class Views:
    """Named queries, which are written out in full wherever a later query names them."""

    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self._views: dict[str, exp.Expr] = {}

    def define(self, name: str, query: exp.Query) -> None:
        self._views[name] = self._expanded(query)

    def sql(self, query: exp.Query) -> str:
        return self._expanded(query).sql(
            self.dialect, copy=False, unsupported_level=ErrorLevel.IGNORE
        )

    def _expanded(self, query: exp.Query) -> exp.Expr:
        query = query.copy()
        for table in list(query.find_all(exp.Table)):
            # The user's own table is quoted, so it may be called `sales` too.
            if table.name in self._views and not table.this.quoted:
                alias = exp.TableAlias(this=exp.to_identifier(table.alias_or_name))
                table.replace(exp.Subquery(this=self._views[table.name].copy(), alias=alias))
        return query
