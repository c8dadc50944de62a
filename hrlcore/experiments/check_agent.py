"""Trying an agent out, to find its breaches of the protocol before a long run does."""

import copy
from typing import Any

import numpy as np
lazy import cloudpickle

from hrlcore._support.checks import digest, require_memory, whole
from hrlcore.experiments.loop import interact, memory_needed, read_agent, read_problem
from hrlcore.mdp import MDP


def check_agent(
    agent: Any, mdp: MDP | None = None, episodes: int = 10, *, known_rewards: bool = True
) -> None:
    """Raise a ValueError that names the first mistake found in `agent`; return if there is none.

    It plays a few episodes of `mdp`, by default a small one whose H, S and A all differ. Policies
    must be valid, a seed must fix a run, `reset` must forget, copies must not affect each other,
    and the agent must survive being sent to a worker.
    """
    mdp = _small_mdp() if mdp is None else mdp
    problem = read_problem(mdp, whole("episodes", episodes, at_least=2), None, known_rewards)
    fresh = read_agent(agent)
    name = type(agent).__name__
    memory = memory_needed(problem, fresh, problem.task())
    require_memory(memory.shared + 3 * memory.per_run, "checking this agent")

    def play(player: Any, seeds: list[int]) -> list[str]:
        """A hash of each policy of the run with the last seed."""
        try:
            return [digest(policy[..., -1]) for policy, _ in interact(problem, player, seeds)]
        except Exception as error:
            where = "".join(f" {note}" for note in getattr(error, "__notes__", []))
            raise ValueError(
                f"{name} failed on {mdp} with {type(error).__name__}{where}: {error}"
            ) from error

    used = copy.deepcopy(fresh)
    first = play(used, [0])
    if first != play(copy.deepcopy(fresh), [0]):
        raise ValueError(
            f"{name} played two different runs with one seed. Draw random numbers only from the "
            "rng given to reset, and keep what is learned on self, not in the class or a global"
        )
    if first != play(copy.deepcopy(fresh), [1, 0]):
        raise ValueError(
            f"{name} plays differently beside another run, so its copies share something. Keep "
            "the rng and what is learned on self, not in the class, a global or np.random"
        )
    if first != play(read_agent(getattr(used, "copies", [used])[0]), [0]):
        raise ValueError(f"{name}.reset() does not forget: a used agent plays unlike a new one")
    try:
        cloudpickle.loads(cloudpickle.dumps(fresh))
    except Exception as error:
        raise ValueError(f"{name} cannot be sent to a worker for n_jobs: {error}") from error


def _small_mdp() -> MDP:
    """Distinct sizes expose swapped axes. State 4 is never reached, so its counts stay zero."""
    rng = np.random.default_rng(0)
    P = rng.random((5, 3, 5)) * [1, 1, 1, 1, 0]
    return MDP.from_arrays(P / P.sum(axis=-1, keepdims=True), rng.random((5, 3)), horizon=7)
