"""The method of the report "Your own MDP"."""

import numpy as np
import pandas as pd
import pytest

import hrlcore as hrl
from hrlbook.effects import effect
from hrlbook.own import figures, findings, tables
from hrlbook.own.certificate import refusal
from hrlbook.own.comparison import Comparison, climb, contestants
from hrlbook.own.problem import Problem, load_problem
from hrlcore.aggregation import Maps
from hrlcore.envs.fourrooms import OPEN, POSITIONS
from hrlcore.experiments.tune import Tuning

QUEUE = hrl.envs.queue()
RANDOM = hrl.optimal_value(QUEUE) - hrl.policy_value(QUEUE)
WIDEST = "UC-HRL (renamed actions)"


def result(*per_episode):
    """Ten episodes of each seed, all with the same regret."""
    regret = np.outer(per_episode, np.ones(10))
    return hrl.Result(regret, np.ones_like(regret), tuple(range(len(regret))), {})


def made_up(regrets, mdp=QUEUE):
    """A comparison in which the agents that are not named lose 1 an episode."""
    ladder = climb(Problem(mdp))
    tuned = {}
    for name, grid in contestants(mdp, ladder, [0.1], None, True).items():
        runs = result(*regrets.get(name, (1, 1, 1)))
        tuned[name] = Tuning(grid, np.zeros(1), grid.settings()[0], None, runs)
    return Comparison(mdp, ladder, tuned)


@pytest.mark.parametrize(
    ("changed", "before", "phrase"),
    [
        ((1, 1.1, 0.9), (4, 4, 4), "divides the regret by 4.0"),
        ((4, 4, 4), (1, 1.1, 0.9), "multiplies the regret by 4.0"),
        ((1e-16, 0, 0), (4, 4, 4), "removes the regret"),
        ((4.7901, 4.7901), (4.79, 4.79), "makes no difference that matters"),
        ((0, 0), (0, 0), "makes no difference that matters"),
        ((1, 5), (4, 4), "makes no clear difference in these runs"),
    ],
)
def test_an_effect_is_named_only_if_it_is_clear_and_matters(changed, before, phrase):
    assert effect(result(*changed), result(*before)) == phrase


@pytest.mark.parametrize(
    ("shared", "alone", "verdict"),
    [
        ((1, 1, 1), (5, 5, 5), "Sharing helps here"),
        ((5, 5, 5), (1, 1, 1), "Sharing hurts here"),
        ((4.7901,) * 3, (4.79,) * 3, "Sharing hardly matters here"),
        ((1, 9, 2), (5, 5, 5), "cannot tell whether sharing helps"),
        ((1, 1, 1), (0.9 * RANDOM,) * 3, "LSVI-UCB has not learned this MDP** in 10 episodes"),
        ((0.6 * RANDOM,) * 3, (RANDOM,) * 3, f"Neither LSVI-UCB nor {WIDEST} has learned"),
    ],
)
def test_the_verdict_follows_the_runs(shared, alone, verdict):
    comparison = made_up({WIDEST: shared, "LSVI-UCB": alone})
    assert verdict in findings.sharing(comparison, WIDEST, "LSVI-UCB")


def test_there_is_no_verdict_where_random_play_is_optimal():
    comparison = made_up({}, hrl.envs.ring(6, 2, horizon=3))
    assert "nothing to learn" in findings.sharing(comparison, WIDEST, "LSVI-UCB")
    assert "nothing to learn" in findings.standings(comparison)


def test_each_rung_is_judged_against_the_one_below():
    comparison = made_up({"LSVI-UCB": (6, 6, 6), "UC-HRL": (6, 6, 6)})
    assert findings.rungs(comparison) == (
        "The paper's definition finds nothing to share. Matching on dynamics alone takes $N$ to 3, "
        "which divides the regret by 6.0. Renaming actions too leaves no fewer classes."
    )


def test_a_winner_is_named_only_if_it_is_clear():
    tied = findings.standings(made_up({"PSRL": (RANDOM,) * 3}))
    assert "not clearly below" in tied and tied.endswith("random play does: PSRL.")
    clear = findings.standings(made_up({"PSHRL": (0.5, 0.5, 0.5)}))
    assert "clearly that of **PSHRL**" in clear and "divides the regret by 2.0" in clear


def test_the_table_has_each_agents_classes_and_regret_and_random_plays():
    table = tables.regret_table(made_up({"UC-HRL": (1, 2, 3)})).set_index("Agent")
    assert table.loc[["UC-HRL", WIDEST, "PSHRL"], "N"].tolist() == ["31", "3", "3"]
    # The standard error is 10/√3, and Student's t for three seeds is 4.303.
    assert table.loc["UC-HRL", "Regret [95% interval]"] == "20 [-4.84, 44.8]"
    assert table.loc["random play", "Regret [95% interval]"] == f"{10 * RANDOM:.0f}"


def test_latex_keeps_a_users_text_as_text():
    table = pd.DataFrame([["a_b & 5%", 1, None, None, "$x$", "#"]], dtype=object)
    assert r"a\_b \& 5\% & 1 & -- & -- & \$x\$ & \#" in tables.latex(table)


def test_every_agent_tries_as_many_settings():
    ladder = climb(Problem(QUEUE))
    grids = contestants(QUEUE, ladder, [0.1, 0.2, 0.3], None, True)
    assert {len(grid.settings()) for grid in grids.values()} == {3}
    with pytest.raises(ValueError, match="as many priors as betas"):
        contestants(QUEUE, ladder, [0.1, 0.2], [1], True)


def test_the_certified_agent_is_left_out_only_where_it_refuses():
    assert refusal(QUEUE, climb(Problem(QUEUE))["dynamics alone"], True) is None
    assert "left out" in refusal(*hrl.envs.crosscurrent(0.1), True)


def test_free_probabilities_by_hand():
    # Each of three actions has two free chances, or one at either end of the queue.
    flat = Maps.identity(31)
    assert tables.free_probabilities(QUEUE, flat, True) == 3 * (29 * 2 + 2)
    assert tables.free_probabilities(QUEUE, climb(Problem(QUEUE))["dynamics alone"], True) == 12
    r = QUEUE.rewards[0].copy()
    r[0, 1:] = -np.inf
    idle = hrl.MDP.from_arrays(QUEUE.kernel(), r, 60)
    assert tables.free_probabilities(idle, flat, False) == 60 * (180 - 2)


def test_squares_follow_positions_that_form_a_grid():
    assert np.array_equal(figures.squares(104, POSITIONS) >= 0, OPEN[1:-1, 1:-1])
    in_order = [[0, 1, 2], [3, 4, -1]]
    assert figures.squares(5, None).tolist() == in_order
    assert figures.squares(5, np.zeros((5, 2))).tolist() == in_order


def test_samples_count_every_step_that_was_played():
    ring = hrl.envs.ring(6, 2, horizon=4)  # one action
    for pool_steps in (False, True):
        counts = figures.samples(ring, hrl.agents.LSVIUCB(0.1, pool_steps=pool_steps), [1, 5])
        assert [visits.sum() for visits in counts.values()] == [4, 20]


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my mdps.py").write_text("""
import hrlcore as hrl
river, maps = hrl.envs.block_riverswim(1)
xy = [(s, 0) for s in range(5)]
bare = hrl.envs.riverswim
def both() -> KnownOnlyToATypeChecker: return xy, river, maps
def named(): return {"mdp": river, "maps": None, "positions": xy}
def arrays(): return river.dense(), river.rewards
def short(): return river, xy[1:]
def foreign(): return hrl.envs.riverswim(6), maps
""")
    return "my mdps.py"


def test_a_function_may_add_maps_and_positions(mine):
    bare = load_problem(f" {mine}:bare() ", 7, {"states": 9})
    assert (bare.mdp.n_states, bare.mdp.horizon, bare.maps, bare.positions) == (9, 7, None, None)
    both = load_problem(f"{mine}:both", None, {})
    assert both.positions.shape == (5, 2) and list(climb(both).values())[-1] is both.maps
    named = load_problem(f"{mine}:named", None, {})
    assert named.maps is None and named.positions.shape == (5, 2)


@pytest.mark.parametrize(
    ("suffix", "horizon", "message"),
    [
        ("", None, "name the function"),
        (".py:both", None, "there is no file"),
        (":absent", None, "defines no function 'absent'"),
        (":both", 5, "unexpected keyword argument 'horizon'"),
        (":arrays", None, "must return an MDP.* ndarray, ndarray"),
        (":short", None, "for each of the 5 states"),
        (":foreign", None, "made for another MDP"),
    ],
)
def test_a_function_that_cannot_be_used(mine, suffix, horizon, message):
    with pytest.raises(ValueError, match=message):
        load_problem(mine + suffix, horizon, {})
