"""What goes into a write, and what comes out of it."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any, Literal, NamedTuple, Required

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from clerkwell.billing.fields import Model
from clerkwell.errors import InvalidInput

MOST_PROBLEMS = 20
MOST_CHANGES = 100
REQUIRED = "is required."


class Patch(NamedTuple):
    """Some of a record's fields. `currency` is the code or sign that its amounts were written with, if any."""

    row: int
    values: Mapping[str, Any]
    currency: str | None = None


class Problem(NamedTuple):
    row: int
    field: str | None
    value: object
    cause: str

    def describe(self, column: str | None = None) -> str:
        place = f"Row {self.row}, column {column or self.field}" if self.field else f"Row {self.row}"
        if self.value is None:
            return f"{place}: {self.cause}"
        value = str(self.value)
        return f"{place}, {value[:60] + '…' * (len(value) > 60)!r}: {self.cause}"


class BadRecords(InvalidInput):
    """Nothing was written."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(problem.describe() for problem in problems))
        self.problems = problems


class Change(Model):
    action: Literal["add", "change"]
    key: dict[str, Any]
    old: dict[str, Any]
    new: dict[str, Any]

    @classmethod
    def between(cls, key: Iterable[str], old: Mapping[str, Any] | None, new: Mapping[str, Any]) -> "Change":
        named = {name: new[name] for name in key}
        before = old or {}
        differing = [
            name for name in {**before, **new} if name not in named and _differs(before.get(name), new.get(name))
        ]
        return cls(
            action="change" if old else "add",
            key=named,
            old={name: _shown(old.get(name)) for name in differing} if old else {},
            new={name: _shown(new.get(name)) for name in differing},
        )


def _differs(old: object, new: object) -> bool:
    return new != old and new != []


def _shown(value: object) -> object:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else value


class Outcome(BaseModel):
    added: int
    changed: int
    unchanged: int
    changes: list[Change] = []  # Only of a dry run, and only the first few.
    notes: list[str] = []


def unknown(field: str) -> str:
    kind = "product" if field == "sku" else field
    return f"there is no such {kind}. Correct it, or import {kind}s first."


def refuse(problems: Iterable[Problem]) -> None:
    if found := list(islice(problems, MOST_PROBLEMS)):
        raise BadRecords(sorted(found, key=lambda problem: problem.row))


def validated(
    patches: Iterable[Patch | Problem], model: type[Model], needed: Iterable[str], problems: list[Problem]
) -> Iterator[Patch]:
    """Yield the patches whose fields are each sound. The others' faults go to `problems`, until that is full."""
    validate = _partial(model, frozenset(needed)).validator.validate_python
    for patch in patches:
        if isinstance(patch, Problem):
            problems.append(patch)
        else:
            try:
                yield Patch(patch.row, validate(patch.values), patch.currency)
            except ValidationError as error:
                problems.extend(_problem(patch.row, finding) for finding in error.errors())
        if len(problems) >= MOST_PROBLEMS:
            return


@cache
def _partial(model: type[Model], needed: frozenset[str]) -> TypeAdapter[dict[str, Any]]:
    fields = {name: field.rebuild_annotation() for name, field in model.model_fields.items()}
    fields |= {name: Required[fields[name]] for name in needed}
    return TypeAdapter(TypedDict(model.__name__, fields, total=False))  # type: ignore[operator]


def _problem(row: int, finding: ErrorDetails) -> Problem:
    field = str(finding["loc"][0])
    if finding["type"] == "missing":
        return Problem(row, field, None, REQUIRED)
    cause = finding["msg"].removeprefix("Value error, ").removeprefix(f"{finding['input']!r} ")
    for subject in ("Decimal input ", "Input ", "String ", "Value ", "List "):
        cause = cause.removeprefix(subject)
    return Problem(row, field, finding["input"], f"{cause}.")
