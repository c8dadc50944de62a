"""UC-HRL with a tighter cap. The change is ours, and not the paper's."""

from dataclasses import dataclass

from hrlcore._engine.row import Row
from hrlcore._engine.vectors import Vector
from hrlcore._learning.optimism import default_rule
from hrlcore._learning.planner import Rule
from hrlcore.agents.uchrl import UCHRL, bonus
from hrlcore.agents.uchrl import backup as uchrl_backup


def backup(row: Row, bonus: Vector) -> Vector:
    """Eq. 2, capped at what the steps left can pay: Q = min(r + φᵀμ̂V + β‖φ‖, H − h)."""
    return min(uchrl_backup(row, bonus), row.horizon - row.step)


CAPPED = Rule("Eq. 2, capped at H − h", bonus, backup)


@dataclass(eq=False)
class CappedHRL(UCHRL):
    """`UCHRL` with Q capped at H − h in place of H, as LSVI-PHE's is. Its settings are the same.

    With no `beta` the two agents are one, since the spread bonus never passes H − h.
    """

    def rule(self) -> Rule:
        return default_rule(self) if self.beta is None else CAPPED
