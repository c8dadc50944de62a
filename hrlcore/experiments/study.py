"""The comparison of Section 8: who takes part, and the settings that each may try."""

from collections.abc import Callable, Sequence
from functools import partial

from hrlcore.agents import LSVIPHE, LSVIUCB, PSHRL, PSRL, UCHRL, UCRLVTR, UCMatrixRL
from hrlcore.aggregation import Aggregation
from hrlcore.experiments.tune import Grid

PAPERS_AGENTS = ("UC-HRL", "UC-HRL (N=L)", "LSVI-UCB", "LSVI-PHE", "UC-MatrixRL", "UCRL-VTR")
ALL_AGENTS = (*PAPERS_AGENTS, "PSHRL", "PSRL")


def grids(
    aggregation: Aggregation, pool_steps: bool, names: Sequence[str] = ALL_AGENTS
) -> dict[str, Grid]:
    """Sixteen settings for each agent: four of its exploration scale by four of its λ or prior.

    A pooled model forms its opinions from a single episode, so all pooled grids are moved one
    notch towards caution.
    """
    notch = slice(1, None) if pool_steps else slice(-1)
    scales, lams = [0.01, 0.03, 0.1, 0.3, 1][notch], [1e-12, 1e-9, 1e-6, 1e-3]
    mixture = {"ratio": [0.1, 0.2, 0.35, 0.6], "lam": [0.3, 1, 3, 10, 30][notch]}
    belief = {"ratio": [100, 30, 10, 3, 1][notch], "prior": [0.3, 3, 30, 300]}
    grid = partial(Grid, pool_steps=pool_steps)
    every = {
        "UC-HRL": grid(partial(UCHRL, aggregation), beta=scales, lam=lams),
        "UC-HRL (N=L)": grid(partial(UCHRL, aggregation.unshared()), beta=scales, lam=lams),
        "LSVI-UCB": grid(LSVIUCB, beta=scales, lam=lams),
        "LSVI-PHE": grid(LSVIPHE, sigma=scales, lam=lams),
        "UC-MatrixRL": grid(UCMatrixRL, beta=scales, lam=lams),
        "UCRL-VTR": grid(_vtr, **mixture),
        "PSHRL": grid(partial(_sampler, partial(PSHRL, aggregation)), **belief),
        "PSRL": grid(partial(_sampler, PSRL), **belief),
    }
    return {name: every[name] for name in names}


# The good settings of these agents lie along a ridge of constant ratio, which a square grid misses.
def _vtr(ratio: float, lam: float, pool_steps: bool) -> UCRLVTR:
    return UCRLVTR(ratio * lam**0.5, lam=lam, pool_steps=pool_steps)


def _sampler(make: Callable[..., PSRL], ratio: float, prior: float, pool_steps: bool) -> PSRL:
    return make(prior=prior, data_weight=ratio * prior, pool_steps=pool_steps)
