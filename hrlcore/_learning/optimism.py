"""The default exploration rule. It is ours, and only tested. `reference.SpreadHRL` has it plain.

One β cannot suit every row, so each row sets its own from the next values that it leads to. With
n samples, v the best successor's value, and m and σ the next value's estimated mean and deviation,

    bonus = 0.85·σ·√(ℓ/n) + (v − m)·ℓ/n        Q = r + min(m + bonus, v)

This has the shape of Bernstein's inequality. The first term covers the outcomes that were seen, and
the second a good one that was not. The level ℓ grows with the episodes, so a neglected action is
tried again. An untried action is worth r + v. Nothing here needs the scale of the rewards.

The table `radius` holds 1/√n; with features, ‖φ‖ in the norm of Λ⁻¹.
"""

from typing import Any

import numpy as np

from hrlcore._engine.row import Row
from hrlcore._engine.vectors import Vector, anywhere
from hrlcore._learning.planner import Planner, Rule

UNTRIED = 1.5  # the radius from which a row has too little data to be believed; one sample gives 1


def shortfall(row: Row) -> tuple[Vector, Vector]:
    """v − m and σ. Measuring from v keeps the digits of values that are nearly equal."""
    mean = 0.0
    square = 0.0
    for probability, value in row.outcomes():
        below = row.best_next - value
        mean += probability * below
        square += probability * below * below
    mean = min(max(mean, 0), row.best_next)  # with features, a row need not be a distribution
    variance = max(square - mean * mean, 0)
    return mean, np.sqrt(variance) if anywhere(variance) else variance  # a root is slow


def bonus(row: Row, radius: Vector, root_level: Vector) -> Vector:
    """The spread bonus, or H − h for an untried action."""
    below, deviation = shortfall(row)
    return unless_untried(row, radius, spread(below, deviation, root_level * radius))


def spread(below: Vector, deviation: Vector, width: Vector) -> Vector:
    """0.85·σ·√(ℓ/n) + (v − m)·ℓ/n, where `width` is √(ℓ/n)."""
    return (0.85 * deviation + below * width) * width


def backup(row: Row, bonus: Vector) -> Vector:
    """Q = r + min(m + bonus, v), written so that actions which reach v tie exactly."""
    below, _ = shortfall(row)
    return row.reward + row.best_next - max(below - bonus, 0)


def backup_for_any_bonus(row: Row, bonus: Vector, radius: Vector) -> Vector:
    """Q = min(r + P̂V + bonus, H − h), or H − h for an untried action."""
    q = row.reward + bonus
    for probability, value in row.outcomes():
        q += probability * value
    return unless_untried(row, radius, min(q, row.horizon - row.step))


def unless_untried(row: Row, radius: Vector, number: Vector) -> Vector:
    """The number, or H − h in its place if the action is untried."""
    return np.where(radius < UNTRIED, number, row.horizon - row.step)


def default_rule(agent: Planner, name: str = "spread bonus", bonus: Any = bonus) -> Rule:
    """The rule above. A caller's own bonus is added in full, and not cut off at v."""
    if agent.bonus:
        return Rule("capped at H − h", bonus, backup_for_any_bonus)
    return Rule(name, bonus, backup)
