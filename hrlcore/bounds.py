"""The confidence radius of Theorem 2 (Section 7)."""

import math

from hrlcore.checks import number, whole


def read_delta(delta: float) -> float:
    """A failure probability, strictly between 0 and 1."""
    if number("delta", delta, above=0) >= 1:
        raise ValueError(f"delta must be less than 1, not {delta}")
    return float(delta)


def beta(d: int, horizon: int, episodes: int, delta: float = 0.05, C: float = 1.0) -> float:
    """Theorem 2's β = C·d·H·ln(2dT/δ), where T = KH. The paper leaves C unspecified."""
    d, H, K = whole("d", d), whole("horizon", horizon), whole("episodes", episodes)
    return number("C", C, above=0) * d * H * math.log(2 * d * K * H / read_delta(delta))
