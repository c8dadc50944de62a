"""What a bonus or a backup gets to see: one state and action, at one step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate, bound_function, infer_getattr
from numba.extending import lower_builtin, models, register_model

from hrlcore._engine.lowering import hide
from hrlcore._engine.vectors import Vector
from hrlcore._support.checks import Array


class Row(NamedTuple):
    """One state and action at one step, as the planner shows it to a bonus or a backup.

    `reward` is r, between 0 and 1. `visits` is the number of samples behind the row, those of its
    classmates included. `best_next` is the greatest value of any state that can follow. `step` is
    h, from 0, and `horizon` is H. `episode` counts from 1. The other fields are the planner's own.
    """

    reward: Vector
    visits: Vector
    best_next: Vector
    step: int
    horizon: int
    episode: int
    state: int
    action: int
    first_entry: int
    end_entry: int
    outcome_of_entry: Array  # where each entry is in a table with a number per outcome
    target_of_entry: Array  # the state that it leads to
    probabilities: Array  # at this step, (outcomes, runs)
    next_values: Array  # at the next step, (S, runs)
    runs: Any

    def outcomes(self) -> Iterator[tuple[Vector, Vector]]:
        """For each state that can follow: its estimated probability, and its value."""
        return (_outcome(self, entry) for entry in range(self.first_entry, self.end_entry))


def _outcome(row: Row, entry: int) -> tuple[Vector, Vector]:
    probability = row.probabilities[row.outcome_of_entry[entry], row.runs]
    return probability, row.next_values[row.target_of_entry[entry], row.runs]


# The rest teaches `Row.outcomes` to numba, whose own generators are many times slower.


class _Outcomes(types.SimpleIteratorType):
    def __init__(self, row: Any) -> None:
        self.row = row
        super().__init__(f"Outcomes({row})", types.UniTuple(row[0], 2))


@register_model(_Outcomes)
class _Position(models.StructModel):
    def __init__(self, manager: Any, outcomes: _Outcomes) -> None:
        members = [("row", outcomes.row), ("entry", types.EphemeralPointer(types.uint32))]
        super().__init__(manager, outcomes, members)


@infer_getattr
class _Method(AttributeTemplate):
    key = types.NamedTuple

    @bound_function("Row.outcomes")
    def resolve_outcomes(self, row: Any, args: Any, keywords: Any) -> Any:
        return _Outcomes(row)() if row.instance_class is Row and not args else None


@lower_builtin("Row.outcomes", types.NamedTuple)
def _begin(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    position = context.make_helper(builder, signature.return_type)
    position.row = args[0]
    first = builder.extract_value(args[0], Row._fields.index("first_entry"))
    position.entry = cgutils.alloca_once_value(builder, first)
    return position._getvalue()


@lower_builtin("iternext", _Outcomes)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    outcomes = signature.args[0]
    position = context.make_helper(builder, outcomes, args[0])
    entry = builder.load(position.entry)
    end = builder.extract_value(position.row, Row._fields.index("end_entry"))
    more = builder.icmp_unsigned("<", entry, end)
    result.set_valid(more)
    with builder.if_then(more):
        call = outcomes.yield_type(outcomes.row, types.uint32)
        result.yield_(context.compile_internal(builder, _outcome, call, [position.row, entry]))
        following = builder.add(entry, entry.type(1))
        builder.store(hide(context, builder, None, [following]), position.entry)
