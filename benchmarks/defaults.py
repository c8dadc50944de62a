"""How many of 64 runs get stuck, for each agent with its default settings.

    python benchmarks/defaults.py                    # the held-out MDPs
    python benchmarks/defaults.py --half choosing    # those on which the rules were chosen
    python benchmarks/defaults.py --unknown-rewards --agents LSVIUCB PSRL

A run is stuck if its late regret is above 5% of random play's, and no longer falls. One early look
cannot tell: a slow learner's regret rises by chance, and a doomed one's still falls. So a run above
5% is played 4 times as long, and if need be 16 times. If it then looks stuck, it is judged at 64.
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from ordinary import CHOOSING, DRAW, Case, held_out

import hrlcore as hrl
from hrlcore import agents
from hrlcore._learning.task import Task

RUNS = 64
Maker = Callable[[hrl.MDP, bool], Any]


def flat(agent: Any) -> Maker:
    """An agent that needs no aggregation."""
    return lambda mdp, pool_steps: agent(pool_steps=pool_steps)


def sharing(agent: Any) -> Maker:
    """An agent with the widest exact aggregation."""
    return lambda mdp, pool_steps: agent(
        hrl.discover(mdp, reward_tolerance=math.inf, rename_actions=True), pool_steps=pool_steps
    )


def with_features(mdp: hrl.MDP, pool_steps: bool) -> Any:
    """LSVI-UCB with the fewest features that represent the kernel exactly."""
    rows = mdp.kernel().toarray()
    basis = np.linalg.svd(rows)[2][: np.linalg.matrix_rank(rows)]
    features = (rows @ basis.T).reshape(mdp.n_states, mdp.n_actions, -1)
    return agents.LSVIUCB(features=features, pool_steps=pool_steps)


def one_beta(mdp: hrl.MDP, pool_steps: bool) -> Any:
    """The control, which should get stuck: the β that is best on the river."""
    return agents.LSVIUCB(0.3 * Task.of(mdp, 1).reward_gap, pool_steps=pool_steps)


# By default CappedHRL is UCHRL, and UCMatrixRL is LSVIUCB. The tests check that.
AGENTS: dict[str, Maker] = {
    "one-beta": one_beta,
    "UCHRL": sharing(agents.UCHRL),
    "LSVIUCB": flat(agents.LSVIUCB),
    "features": with_features,
    "LSVIPHE": flat(agents.LSVIPHE),
    "UCRLVTR": flat(agents.UCRLVTR),
    "AdaptiveHRL": sharing(agents.AdaptiveHRL),
    "PSRL": flat(agents.PSRL),
    "PSHRL": sharing(agents.PSHRL),
}


def play(mdp: hrl.MDP, agent: Any, episodes: int, seeds: Any, **options: Any) -> tuple[Any, Any]:
    """The seeds whose regret in the last quarter is above 5% of random play's, and those of them
    for which it is also above nine tenths of the regret in the second quarter."""
    regret = hrl.run(mdp, agent, episodes, seeds, progress=False, **options).regret
    _, earlier, _, late = (part.mean(axis=1) for part in np.array_split(regret, 4, axis=1))
    high = late > 0.05 * (hrl.optimal_value(mdp) - hrl.policy_value(mdp))
    return np.compress(high, seeds), np.compress(high & (late > 0.9 * earlier), seeds)


class Count(NamedTuple):
    """Numbers of runs."""

    first_look: int  # that look stuck after the case's own episodes
    high: int  # still above 5% after sixteen times as many
    stuck: int  # of those, not falling then, nor after 64 times as many


def count_stuck(case: Case, make: Maker, pool_steps: bool, **options: Any) -> Count:
    """Follow each run until it is clear whether it learns."""
    mdp = case.make()
    agent = make(mdp, pool_steps)
    high, stuck = play(mdp, agent, case.episodes, range(RUNS), **options)
    first_look = len(stuck)
    for times in 4, 16:
        if len(high):
            high, stuck = play(mdp, agent, times * case.episodes, high, **options)
    if len(stuck):
        _, stuck = play(mdp, agent, 64 * case.episodes, stuck, **options)
    return Count(first_look, len(high), len(stuck))


def report(name: str, cases: dict[str, Case], known_rewards: bool) -> None:
    """Print every case in which this agent has a count above 0, and the worst counts."""
    start = time.process_time()
    counts = []
    print(name)
    for title, case in cases.items():
        for pool_steps in False, True:
            counts.append(count_stuck(case, AGENTS[name], pool_steps, known_rewards=known_rewards))
            if any(counts[-1]):
                print(
                    f"  {title}, {'pooled' if pool_steps else 'per step'}: {counts[-1]}", flush=True
                )
    worst = Count(*np.max(counts, axis=0).tolist())
    spent = time.process_time() - start
    print(f"  at worst, of {RUNS} runs on {len(cases)} MDPs: {worst} ({spent:.0f} s)", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Count the runs that get stuck.")
    parser.add_argument("--half", choices=["held-out", "choosing"], default="held-out")
    parser.add_argument("--draw", type=int, default=DRAW, help="of the held-out MDPs")
    parser.add_argument("--agents", nargs="+", choices=list(AGENTS), default=list(AGENTS))
    parser.add_argument("--only", nargs="+", default=[""], help="words in the MDPs' names")
    parser.add_argument("--unknown-rewards", action="store_true")
    arguments = parser.parse_args()
    cases = CHOOSING if arguments.half == "choosing" else held_out(arguments.draw)
    chosen = {title: cases[title] for title in cases if any(w in title for w in arguments.only)}
    for name in arguments.agents:
        report(name, chosen, known_rewards=not arguments.unknown_rewards)
