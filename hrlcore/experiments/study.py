"""The comparison of Section 8: who takes part, and the settings that each may try."""

from functools import partial

from hrlcore.agents import LSVIPHE, LSVIUCB, PSHRL, PSRL, UCHRL, UCRLVTR, UCMatrixRL
from hrlcore.aggregation import Aggregation
from hrlcore.experiments.tune import Grid

PAPERS_AGENTS = ("UC-HRL", "UC-HRL (N=L)", "LSVI-UCB", "LSVI-PHE", "UC-MatrixRL", "UCRL-VTR")
ALL_AGENTS = (*PAPERS_AGENTS, "PSHRL", "PSRL")


def grids(
    aggregation: Aggregation, pool_steps: bool, names: tuple[str, ...] | list[str] = ALL_AGENTS
) -> dict[str, Grid]:
    """Sixteen settings for each agent: four of its exploration scale by four of its λ or prior."""

    def vtr(ratio: float, lam: float, pool_steps: bool) -> UCRLVTR:
        # Its useful settings lie along a ridge of constant β/√λ, which a grid in β would miss.
        return UCRLVTR(ratio * lam**0.5, lam=lam, pool_steps=pool_steps)

    grid = partial(Grid, pool_steps=pool_steps)
    scales, lams = [0.01, 0.03, 0.1, 0.3], [1e-12, 1e-9, 1e-6, 1e-3]
    belief = {"data_weight": [1, 10, 100, 1000], "prior": [0.1, 1, 10, 100]}
    every = {
        "UC-HRL": grid(partial(UCHRL, aggregation), beta=scales, lam=lams),
        "UC-HRL (N=L)": grid(partial(UCHRL, aggregation.unshared()), beta=scales, lam=lams),
        "LSVI-UCB": grid(LSVIUCB, beta=scales, lam=lams),
        "LSVI-PHE": grid(LSVIPHE, sigma=scales, lam=lams),
        "UC-MatrixRL": grid(UCMatrixRL, beta=scales, lam=lams),
        "UCRL-VTR": grid(vtr, ratio=[0.1, 0.2, 0.35, 0.6], lam=[0.1, 1, 10, 100]),
        "PSHRL": grid(partial(PSHRL, aggregation), **belief),
        "PSRL": grid(PSRL, **belief),
    }
    return {name: every[name] for name in names}
