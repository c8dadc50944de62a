"""A researcher's own bonus or backup, on a built-in agent."""

from dataclasses import dataclass

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore.agents import PSRL, UCHRL
from hrlcore.experiments import batches
from tests.examples import random_mdp

MDP, MAPS = hrl.envs.block_riverswim(2, horizon=12)
FLAT_BONUS = 0.25


def mean_and_square(row):
    mean = square = 0
    for probability, value in row.outcomes():
        mean += probability * value
        square += probability * value**2
    return mean, square


@dataclass(eq=False)
class Bernstein(UCHRL):
    weight: float = 1.0

    @staticmethod
    def bonus(row, weight):
        mean, square = mean_and_square(row)
        n = max(row.visits, 1)
        bonus = weight * (np.sqrt(max(square - mean**2, 0) * np.log(row.episode) / n) + 1 / n)
        return np.where(row.visits > 0, bonus, row.horizon)


class Flat(UCHRL):
    @staticmethod
    def bonus(row):
        return FLAT_BONUS


def test_a_bernstein_bonus_is_the_formula():
    mdp = random_mdp(0)
    agent = Bernstein(hrl.Aggregation.from_partition(mdp, [0] * 4), 1, lam=1e-30, weight=0.2)
    counts = np.zeros((3, 4, 2, 4))
    for e in hrl.watch(mdp, agent, 30):
        counts[range(3), e.states[:-1], e.actions, e.states[1:]] += 1
    n = counts.sum(axis=-1)
    P, Q, bonus = counts / np.maximum(n, 1)[..., None], np.zeros((4, 4, 2)), np.zeros((3, 4, 2))
    for h in reversed(range(3)):
        V, tries = Q[h + 1].max(axis=1), np.maximum(n[h], 1)
        variance = (P[h] * (V - (P[h] @ V)[..., None]) ** 2).sum(axis=-1)
        bonus[h] = np.where(n[h], 0.2 * (np.sqrt(variance * np.log(31) / tries) + 1 / tries), 3)
        Q[h] = np.minimum(mdp.rewards[h] + P[h] @ V + bonus[h], 3)
    np.testing.assert_allclose(e.agent.q_values(), Q[:3], atol=1e-7)
    np.testing.assert_allclose(e.agent.bonuses(), bonus, atol=1e-7)
    np.testing.assert_array_equal(e.agent.visits(), n)


def test_a_sweep_of_its_own_setting_is_one_batch_and_does_not_mix(monkeypatch):
    sizes, interact = [], batches.interact
    monkeypatch.setattr(batches, "interact", lambda *a: sizes.append(len(a[2])) or interact(*a))
    agents = {weight: Bernstein(MAPS, 0.3, weight=weight) for weight in (0.01, 0.1, 1, 10)}
    together = hrl.compare(MDP, agents, 60, [5], cache=False)
    assert sizes == [4]
    for weight, agent in agents.items():
        np.testing.assert_array_equal(together[weight].regret, hrl.run(MDP, agent, 60, [5]).regret)
    assert len({result.total_regret[0] for result in together.values()}) > 2
    assert together[1].settings["agent"]["rule"] == "Eq. 2, with the bonus of Bernstein"


def test_an_own_backup_sees_every_possible_successor_whatever_the_batch():
    class Counting(UCHRL):
        @staticmethod
        def backup(row, bonus):
            count = 0.0
            for _ in row.outcomes():
                count += 1
            return count

    Q = next(hrl.watch(MDP, Counting(MAPS, 0.3), 1)).agent.q_values()
    assert Q[0, :, 0].tolist() == [2, 3, 3, 3, 3, 3, 3, 2]


def test_an_edit_to_a_value_that_the_bonus_reads_takes_effect(monkeypatch):
    for value in 0.25, 0.5:
        monkeypatch.setitem(globals(), "FLAT_BONUS", value)
        assert (next(hrl.watch(MDP, Flat(MAPS, 0.3), 1)).agent.bonuses() == value).all()


@pytest.mark.parametrize("name", ["bonuses", "model", "q_values", "visits"])
def test_overriding_a_report_is_refused(name):
    with pytest.raises(ValueError, match=rf"overrides {name}\(\).*define bonus\(row\)"):
        type("Mine", (UCHRL,), {name: lambda self, run=0: None})


@pytest.mark.parametrize("name", ["steps", "rule"])
def test_a_setting_cannot_hide_a_part_of_the_planner(name):
    with pytest.raises(ValueError, match=f"setting {name}: the name is taken"):
        type("Mine", (UCHRL,), {"__annotations__": {name: float}, name: 1.0})


def with_table(name, shape):
    return {"tables": lambda self: UCHRL.tables(self) | {name: np.zeros(shape)}}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (with_table("radius", (12, 3, 1)), r"table radius of Mine .* not \(12, 3, 1\)"),
        (with_table("radius", (5, 10, 1)), "table radius"),
        (with_table("probabilities", (12, 10, 1)), "table probabilities"),
        (with_table("visits", (1, 1)), "table visits"),
        ({"bonus": lambda self, row: 0.0}, "must be a staticmethod"),
        ({"bonus": staticmethod(lambda row, gamma: gamma)}, "takes gamma"),
        ({"bonus": staticmethod(lambda row: 0 / row.visits)}, "NaN or infinite, in episode 1"),
        ({"bonus": staticmethod(lambda row: 1 if row.visits else 0)}, "Write np.where"),
        ({"policy": lambda self: np.ones((12, 8, 2))}, "policy must have shape"),
        ({"policy": lambda self: 0 * UCHRL.policy(self)}, "not all zero"),
        ({"policy": lambda self: UCHRL.policy(self) - 2.0}, "non-negative"),
        ({"update": lambda s, e: UCHRL.update(s, e._replace(states=e.states + 8))}, "unchanged"),
    ],
)
def test_mistakes_are_named_whatever_the_module_is_called(members, message):
    Mine = type("Mine", (UCHRL,), members | {"__module__": "hrlcore.agents.uchrl"})
    with pytest.raises(ValueError, match=message):
        hrl.run(MDP, Mine(MAPS, 0.3), 2)


def test_an_agent_that_has_played_starts_afresh():
    used = next(hrl.watch(MDP, PSRL(), 1)).agent
    np.testing.assert_array_equal(hrl.run(MDP, used, 5).regret, hrl.run(MDP, PSRL(), 5).regret)


class Reshaping(UCHRL):
    """Its setting becomes a table in the middle of a run."""

    @staticmethod
    def bonus(row, extra):
        return extra

    def policy(self):
        self.extra = 0.25 if self.episode < 3 else np.full((1, self.index.n_pairs, 1), 0.25)
        return super().policy()


def test_an_argument_may_change_its_shape():
    changing, fixed = (hrl.run(MDP, make(MAPS, 1), 10).regret for make in (Reshaping, Flat))
    np.testing.assert_array_equal(changing, fixed)
