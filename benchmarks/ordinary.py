"""Small, ordinary MDPs on which a default must not get stuck, in two halves.

The defaults were chosen on `CHOOSING`. The held-out MDPs are drawn at random, so that a new default
can be judged on new ones: after any change to a default, raise `DRAW`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import hrlcore as hrl
from hrlcore import MDP, envs

DRAW = 1


def build(P: Any, r: Any, horizon: int, start: int = 0) -> MDP:
    """An MDP from P[state, action, next state] and r[state, action]."""
    return MDP.from_arrays(np.reshape(P, (-1, len(P))), r, horizon, start)


def bandit(chances: list[float], horizon: int, sure: float | None = None) -> MDP:
    """Each arm wins with its chance, and a win pays 1 at every later step. One more arm may pay
    `sure` for certain."""
    arms = len(chances) + (sure is not None)
    P = np.repeat(np.eye(4)[:, None], arms, axis=1)
    P[0] = [0, 0, 0, 1]
    P[0, : len(chances)] = [[0, chance, 1 - chance, 0] for chance in chances]
    return build(P, np.outer([0, 1, 0, sure or 0], np.ones(arms)), horizon)


def machine(seed: int, summed: bool = False) -> MDP:
    """Eight working states pay 1, and each action risks breaking the machine for ever. `summed`
    computes the rewards as expectations, which leaves rounding errors in them."""
    rng = np.random.default_rng(seed)
    P = np.zeros((9, 3, 9))
    for s, a in np.ndindex(8, 3):
        risk = rng.uniform(0, 0.2)
        P[s, a, rng.choice(8, 3, replace=False)] = (1 - risk) * rng.dirichlet(np.ones(3))
        P[s, a, 8] = risk
    P[8, :, 8] = 1
    r = np.outer(np.arange(9) < 8, np.ones(3))
    return build(P, (P * r[..., None]).sum(axis=-1) if summed else r, 20)


def replacement(wear: float, price: float) -> MDP:
    """A machine earns less as it wears. It can be run, serviced, or, once worn, replaced."""
    P = np.zeros((6, 3, 6))
    for s in range(6):
        np.add.at(P[s, 0], [s, min(s + 1, 5)], [1 - wear, wear])
        np.add.at(P[s, 1], [s, max(s - 1, 0)], [0.4, 0.6])
        P[s, 2, 0] = 1
    r = 100.0 - 20 * np.arange(6)[:, None] - [0, 45, price]
    r[0, 2] = -np.inf
    return build(P, r, 12)


def short_queue(arrival: float, lengths: int, horizon: int) -> MDP:
    """The cost is the queue's length plus 2a², and service succeeds with chance .2, .5 or .8."""
    settings = {"service": (0.2, 0.5, 0.8), "service_cost": (0, 2, 8), "holding_cost": 1}
    P = envs.queue(lengths - 1, arrival=arrival, **settings)
    return build(P.dense(), P.rewards[0], horizon)


def inventory(capacity: int, demand: float, price: float) -> MDP:
    """Order stock to meet a Poisson demand. An order that would not fit is unavailable."""
    size = capacity + 1
    P = np.zeros((size, size, size))
    r = np.full((size, size), -np.inf)
    for stock, order in np.ndindex(size, size):
        held = stock + order
        if held <= capacity:
            sold = np.arange(held + 1)
            chances = stats.poisson.pmf(sold, demand)
            chances[-1] += stats.poisson.sf(held, demand)
            P[stock, order, held - sold] = chances
            r[stock, order] = price * (chances @ sold - 0.4 * order - 0.3 * (order > 0) - held / 20)
    return build(P, r, 8)


def lock(length: int, slip: float, seed: int) -> MDP:
    """One of three actions leads on. The others pay a little, and lead back to the start."""
    code = np.random.default_rng(seed).integers(3, size=length)
    P = np.zeros((length + 1, 3, length + 1))
    P[:, :, 0] = 1
    r = np.full((length + 1, 3), 0.01)
    for s, a in enumerate(code):
        P[s, a, [0, s + 1]] = slip, 1 - slip
        r[s, a] = 0
    P[length] = np.eye(length + 1)[length]
    r[length] = 1
    return build(P, r, length + 4)


def garnet(seed: int, unit: float = 1, offset: float = 0) -> MDP:
    """Six states and three actions, with random rewards and three random successors each."""
    rng = np.random.default_rng(seed)
    P = np.zeros((6, 3, 6))
    for s, a in np.ndindex(6, 3):
        P[s, a, rng.choice(6, 3, replace=False)] = rng.dirichlet(np.ones(3))
    return build(P, offset + unit * rng.random((6, 1)).repeat(3, axis=1), 8)


def gambler(goal: int, chance: float) -> MDP:
    """Stake at most what you have, or what you lack. Reaching the goal pays 1 at each step."""
    P = np.zeros((goal + 1, goal // 2, goal + 1))
    for s in range(1, goal):
        for stake in range(1, min(s, goal - s) + 1):
            P[s, stake - 1, [s - stake, s + stake]] = 1 - chance, chance
    P[[0, goal], 0, [0, goal]] = 1
    return build(P, np.outer(np.arange(goal + 1) == goal, np.ones(goal // 2)), 8, goal // 2 - 1)


def forest(ages: int, fire: float) -> MDP:
    """Let a forest age, and risk a fire, or fell it. The oldest forest pays to be kept."""
    P = np.zeros((ages, 2, ages))
    P[:, :, 0] = fire, 1
    P[range(ages), 0, np.minimum(np.arange(1, ages + 1), ages - 1)] = 1 - fire
    r = np.outer(np.arange(ages) > 0, [0.0, 1.0])
    r[-1] = 4, 2
    return build(P, r, 3 * ages)


def with_penalty(mdp: MDP, penalty: float, reachable: bool) -> MDP:
    """Add a state that costs `penalty`. If `reachable`, a new action at the start leads there;
    otherwise it only stretches the rewards' range, and random play never pays it."""
    S, A, start = mdp.n_states, mdp.n_actions, int(mdp.start.argmax())
    P = np.zeros((S + 1, A + 1, S + 1))
    P[:S, :A, :S] = mdp.dense()
    P[S, 0, start] = 1
    P[start, A, S] = reachable
    r = np.zeros((S + 1, A + 1))
    r[:S, :A] = mdp.rewards[0]
    r[S] = -penalty
    return build(P, r, mdp.horizon, start)


class Case(NamedTuple):
    """An MDP, and enough episodes for a sound agent to learn it."""

    make: Callable[[], MDP]
    episodes: int = 2000


CHOOSING = {
    "bandit, H = 2": Case(lambda: bandit([0.5, 0.6, 0.7], 2), 20_000),
    "bandit, long shot": Case(lambda: bandit([0.2], 3, sure=0.1), 5000),
    "machine": Case(lambda: machine(0)),
    "replacement": Case(lambda: replacement(0.3, 120)),
    "queue": Case(lambda: short_queue(0.4, 10, 30)),
    "inventory": Case(lambda: inventory(4, 1.5, 1000)),
    "lock": Case(lambda: lock(5, 0.2, 0)),
    "grid": Case(lambda: envs.gridworld(3, 8, slip=0.3)),
    "FrozenLake": Case(lambda: MDP.from_gymnasium("FrozenLake-v1", 12), 4000),
    "random, tiny rewards": Case(lambda: garnet(0, unit=1e-9)),
    "random, far penalty": Case(lambda: with_penalty(garnet(1), 1e6, reachable=False)),
    "river, near penalty": Case(lambda: with_penalty(envs.riverswim(4, 12), 1e4, reachable=True)),
    "gambler": Case(lambda: gambler(8, 0.4)),
    "deep sea": Case(lambda: envs.deep_sea(5)),
    "bandit, H = 20": Case(lambda: bandit([0.5, 0.6, 0.7], 20), 20_000),
    "bandit, rare wins": Case(lambda: bandit([0.02, 0.05, 0.1, 0.05], 2), 20_000),
    "bandit, rare losses": Case(lambda: bandit([0.85, 0.95], 5, sure=0.9), 5000),
    "machine, summed rewards": Case(lambda: machine(1, summed=True)),
    "replacement, fast wear": Case(lambda: replacement(0.6, 70)),
    "queue, busy": Case(lambda: short_queue(0.6, 6, 15)),
    "inventory, small prices": Case(lambda: inventory(5, 2.5, 0.001)),
    "lock, long": Case(lambda: lock(8, 0.05, 1)),
    "grid, slippery": Case(lambda: envs.gridworld(4, 10, slip=0.5)),
    "CliffWalking": Case(lambda: MDP.from_gymnasium("CliffWalking-v1", 16), 1000),
    "random, nearly equal rewards": Case(lambda: garnet(2, unit=0.01, offset=1e4)),
    "bandit, far penalty": Case(
        lambda: with_penalty(bandit([0.3, 0.5], 4), 1e9, reachable=False), 5000
    ),
    "lock, near penalty": Case(lambda: with_penalty(lock(4, 0.1, 2), 1e6, reachable=True)),
    "gambler, good odds": Case(lambda: gambler(10, 0.6)),
    "river": Case(lambda: hrl.envs.riverswim(6, 20)),
    "bandit, close and rare": Case(lambda: bandit([0.073, 0.1334, 0.1401], 4)),
    "lock, long and firm": Case(lambda: lock(10, 0, 4)),
    "gambler, poor odds": Case(lambda: gambler(12, 0.45)),
}


def drawn(rng: np.random.Generator) -> dict[str, MDP]:
    """One MDP of each family, with its parameters at random."""
    uniform = rng.uniform

    def whole(least: int = 0, greatest: int = 10**6) -> int:
        return int(rng.integers(least, greatest + 1))

    def scale() -> float:
        return 10 ** uniform(-6, 6)

    return {
        "bandit": bandit(uniform(0, 1, whole(2, 5)).tolist(), whole(2, 20)),
        "bandit, rare wins": bandit(uniform(0, 0.15, 3).tolist(), whole(2, 5)),
        "bandit, a sure arm": bandit([uniform(0.5, 0.9)], whole(2, 8), sure=uniform(0.1, 0.5)),
        "machine": machine(whole(), summed=bool(whole(0, 1))),
        "replacement": replacement(uniform(0.1, 0.7), uniform(40, 200)),
        "queue": short_queue(uniform(0.2, 0.7), whole(5, 10), whole(10, 25)),
        "inventory": inventory(whole(3, 6), uniform(1, 3), scale()),
        "firm lock": lock(whole(6, 12), 0, whole()),
        "lock, near penalty": with_penalty(lock(whole(3, 6), uniform(0, 0.3), whole()), 1e6, True),
        "grid": envs.gridworld(whole(3, 4), whole(8, 12), slip=uniform(0.1, 0.7)),
        "FrozenLake": MDP.from_gymnasium("FrozenLake-v1", whole(8, 14)),
        "random, nearly equal rewards": garnet(whole(), unit=scale(), offset=1e4),
        "random, far penalty": with_penalty(garnet(whole()), 1e9, False),
        "gambler": gambler(whole(6, 12), uniform(0.35, 0.7)),
        "forest": forest(whole(3, 6), uniform(0.05, 0.3)),
        "river": envs.riverswim(whole(4, 6), whole(16, 24)),
    }


def held_out(draw: int = DRAW) -> dict[str, Case]:
    """Two MDPs of each family."""
    rng = np.random.default_rng(draw)
    return {
        f"{family} {number}": Case(lambda mdp=mdp: mdp)
        for number in (1, 2)
        for family, mdp in drawn(rng).items()
    }
