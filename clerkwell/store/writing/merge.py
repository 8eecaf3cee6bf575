"""Adds and updates records in bulk: COPY into a temporary table, then a few statements over the whole set."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, ClassVar

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Integer,
    MetaData,
    Result,
    Row,
    Select,
    Table,
    Text,
    and_,
    delete,
    func,
    insert,
    literal,
    literal_column,
    select,
    tuple_,
    update,
)

from clerkwell.billing.fields import Model
from clerkwell.billing.seller import Seller
from clerkwell.store.tables import accounts
from clerkwell.store.writing.patches import (
    MOST_CHANGES,
    MOST_PROBLEMS,
    REQUIRED,
    Change,
    Outcome,
    Patch,
    Problem,
    refuse,
    validated,
)

_WRITING_LOCK = 0x626F6F6B
_WORTH_ANALYSING = 1000
_BATCH = 5000


def take_turn(connection: Connection, seller: str) -> None:
    """One writer at a time for a seller, since the rules of one kind of record read the others."""
    connection.execute(select(func.pg_advisory_xact_lock(_WRITING_LOCK, func.hashtext(seller))))


def lock_accounts(connection: Connection, seller: str, ids: Select[Any] | list[str]) -> None:
    """The lock that issuing takes first. Taking it before any other row's rules out a deadlock with it."""
    chosen = select(accounts.c.id).where(accounts.c.seller == seller, accounts.c.id.in_(ids)).order_by(accounts.c.id)
    connection.execute(select(func.count()).select_from(chosen.with_for_update(key_share=True).subquery()))


class Merge:
    """One write. `incoming` holds the patches; `merged` holds the new and changed records as they will be stored."""

    model: ClassVar[type[Model]]
    table: ClassVar[Table]
    key: ClassVar[tuple[str, ...]] = ("id",)

    def __init__(self, connection: Connection, seller: Seller) -> None:
        self.connection = connection
        self.seller = seller
        self.fields = list(self.model.model_fields)
        self.incoming = self._temporary("incoming")
        self.merged = self._temporary("merged", Column("is_new", Boolean))

    def prepare(self) -> Iterable[Problem]:
        """Adjust `incoming` before it is compared with what is stored."""
        return ()

    def check(self) -> Iterable[Problem]:
        """Whatever is wrong in `merged`."""
        return ()

    def finish(self) -> None:
        """Follow up on what was written."""

    def run(self, patches: Iterable[Patch | Problem], *, dry_run: bool) -> Outcome:
        self.incoming.metadata.create_all(self.connection, checkfirst=False)
        self.merged.metadata.create_all(self.connection, checkfirst=False)
        problems = self._stage(patches)
        if len(problems) >= MOST_PROBLEMS:
            refuse(problems)
        take_turn(self.connection, self.seller.id)
        problems += self.prepare()
        problems += self._drop_repeats()
        self._merge()
        refuse(chain(problems, self._incomplete(), self.check()))
        outcome = self._outcome(dry_run)
        if not dry_run:
            self._write()
            self.finish()
            if outcome.added + outcome.changed >= _WORTH_ANALYSING:
                self._analyse(self.table)
        self.connection.exec_driver_sql("DROP TABLE pg_temp.incoming, pg_temp.merged")
        return outcome

    def mine(self, table: Table) -> ColumnElement[bool]:
        return table.c.seller == self.seller.id

    def stored_as(self, staged: Table) -> ColumnElement[bool]:
        """Joins staged rows to the stored ones that they update."""
        return and_(self.mine(self.table), self._same_key(staged, self.table))

    def first(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row[*tuple[Any, ...]]]:
        """As many rows as are worth reporting, in the file's order."""
        return self.connection.execute(query.order_by(query.selected_columns[0]).limit(MOST_PROBLEMS)).all()

    def stream(self, query: Select[*tuple[Any, ...]]) -> Result[*tuple[Any, ...]]:
        return self.connection.execute(query.execution_options(yield_per=_BATCH))

    def _temporary(self, name: str, *extra: Column[Any]) -> Table:
        columns = (Column(field, self.table.c[field].type) for field in self.fields)
        return Table(
            name,
            MetaData(),
            Column("row", Integer),
            Column("written_in", Text),
            *extra,
            *columns,
            prefixes=["TEMPORARY"],
        )

    def _same_key(self, one: Any, other: Any) -> ColumnElement[bool]:
        return and_(*(mine == theirs for mine, theirs in zip(self._key_of(one), self._key_of(other), strict=True)))

    def _key_of(self, table: Any) -> list[ColumnElement[Any]]:
        """An open start is part of a price's key. IS NOT DISTINCT FROM would match it, but cannot be hashed."""
        always: ColumnElement[Any] = literal_column("'-infinity'")
        return [func.coalesce(table.c[k], always) if self.table.c[k].nullable else table.c[k] for k in self.key]

    def _stage(self, patches: Iterable[Patch | Problem]) -> list[Problem]:
        problems: list[Problem] = []
        needed = [name for name in self.key if self.model.model_fields[name].is_required()]
        driver: Any = self.connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy("COPY pg_temp.incoming FROM STDIN") as copy:
            for row, values, currency in validated(patches, self.model, needed, problems):
                copy.write_row((row, currency, *map(values.get, self.fields)))
        self._analyse(self.incoming)
        return problems

    def _drop_repeats(self) -> list[Problem]:
        """A record may be given twice, if it says the same both times."""
        again, original = self.incoming, self.incoming.alias("original")
        repeated = select(func.min(again.c.row)).group_by(*self._key_of(again)).having(func.count() > 1)
        if not self.connection.scalar(select(repeated.exists())):
            return []
        repeats = (
            original.c.row.in_(repeated.correlate(None)),
            self._same_key(again, original),
            again.c.row > original.c.row,
        )
        differs = self._record(again).is_distinct_from(self._record(original))
        clashes = self.first(select(again.c.row, again.c[self.key[0]], original.c.row).where(*repeats, differs))
        self.connection.execute(delete(again).where(*repeats))
        cause = f"row {{}} has the same {', '.join(self.key)} with other content. Keep one of the two."
        return [Problem(row, self.key[0], value, cause.format(earlier)) for row, value, earlier in clashes]

    def _record(self, table: Any) -> ColumnElement[Any]:
        return tuple_(*(table.c[field] for field in self.fields))

    def _merge(self) -> None:
        values = [self.merged_value(field) for field in self.fields]
        source = (
            select(self.incoming.c.row, self.incoming.c.written_in, self.table.c.seller.is_(None), *values)
            .outerjoin_from(self.incoming, self.table, self.stored_as(self.incoming))
            .where(tuple_(*values).is_distinct_from(self._record(self.table)))
        )
        self.connection.execute(insert(self.merged).from_select(self.merged.c.keys(), source))
        self._analyse(self.merged)

    def merged_value(self, field: str) -> ColumnElement[Any]:
        given, stored, spec = self.incoming.c[field], self.table.c[field], self.model.model_fields[field]
        defaults = [] if spec.is_required() or spec.default is None else [literal(spec.default, stored.type)]
        return func.coalesce(given, stored, *defaults)

    def _incomplete(self) -> Iterator[Problem]:
        for field, spec in self.model.model_fields.items():
            if spec.is_required() and field not in self.key:
                lacking = self.first(select(self.merged.c.row).where(self.merged.c[field].is_(None)))
                yield from (Problem(row, field, None, REQUIRED) for (row,) in lacking)

    def _outcome(self, dry_run: bool) -> Outcome:
        given = self.connection.scalars(select(func.count()).select_from(self.incoming)).one()
        added, written = self.connection.execute(select(func.count().filter(self.merged.c.is_new), func.count())).one()
        changes = list(self._changes()) if dry_run else []
        return Outcome(added=added, changed=written - added, unchanged=given - written, changes=changes)

    def _changes(self) -> Iterator[Change]:
        """Changed records come first: they are what a dry run is for."""
        merged = self.merged
        both = select(merged.c.is_new, *(table.c[field] for table in (merged, self.table) for field in self.fields))
        both = both.outerjoin_from(merged, self.table, self.stored_as(merged)).order_by(merged.c.is_new, merged.c.row)
        for is_new, *values in self.connection.execute(both.limit(MOST_CHANGES)):
            new = dict(zip(self.fields, values, strict=False))
            old = dict(zip(self.fields, values[len(self.fields) :], strict=True))
            yield Change.between(self.key, None if is_new else old, new)

    def _write(self) -> None:
        merged, table = self.merged, self.table
        values: dict[str, Any] = {field: merged.c[field] for field in self.fields if field not in self.key}
        if "revision" in table.c:
            values["revision"] = table.c.revision + 1
        self.connection.execute(update(table).where(~merged.c.is_new, self.stored_as(merged)).values(values))
        new = select(literal(self.seller.id), *(merged.c[field] for field in self.fields)).where(merged.c.is_new)
        self.connection.execute(insert(table).from_select(["seller", *self.fields], new))

    def _analyse(self, table: Table) -> None:
        self.connection.exec_driver_sql(f"ANALYZE {table.name}")
