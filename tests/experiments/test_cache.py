import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore._learning.planner import Planner
from hrlcore.agents import LSVIUCB, PSRL, UCHRL

MDP, AGGREGATION = hrl.envs.block_riverswim(2)
SWEEP = """
import sys, hrlcore as hrl
agents = {str(m): hrl.agents.LSVIPHE(samples=m) for m in range(1, 9)}
hrl.compare(hrl.envs.riverswim(6), agents, 1500, range(4), cache=sys.argv[1]).save(sys.argv[2])
"""


@pytest.fixture
def played(monkeypatch):
    """The seeds that were really run."""
    module, seeds = sys.modules["hrlcore.experiments.batches"], []
    interact = module.interact
    monkeypatch.setattr(module, "interact", lambda *job: seeds.extend(job[2]) or interact(*job))
    return seeds


def test_only_new_and_damaged_runs_are_computed(tmp_path, played):
    expected = hrl.run(MDP, PSRL(), 50, range(7)).regret
    hrl.run(MDP, PSRL(), 50, range(6), cache=tmp_path)
    files = sorted(tmp_path.iterdir())
    flipped = bytearray(files[2].read_bytes())
    flipped[600] ^= 1
    damage = [b"", files[1].read_bytes()[:300], flipped, files[4].read_bytes()]
    for file, content in zip(files, damage, strict=False):
        file.write_bytes(content)
    for computed in (5, 0):
        played.clear()
        np.testing.assert_array_equal(
            hrl.run(MDP, PSRL(), 50, range(7), cache=tmp_path).regret, expected
        )
        assert len(played) == computed


def test_everything_that_determines_a_run_is_in_its_key(tmp_path, played):
    phi = np.random.default_rng(0).random((8, 2, 2))
    jobs = [
        {},
        {"mdp": hrl.envs.riverswim(8, horizon=31)},
        {"mdp": hrl.envs.riverswim(8, last=0.7)},
        {"mdp": hrl.envs.riverswim(8, small_reward=0.1)},
        {"mdp": hrl.MDP.from_arrays(MDP.dense(), MDP.rewards[0], 32, start=1)},
        {"starts": [1, 1, 1]},
        {"known_rewards": False},
        {"episodes": 4},
        {"seeds": [1]},
        {"agent": LSVIUCB(0.21)},
        {"agent": LSVIUCB(pool_steps=True)},
        {"agent": LSVIUCB(features=phi)},
        {"agent": LSVIUCB(features=phi + 1e-12)},
        {"agent": UCHRL(AGGREGATION)},
        {"agent": UCHRL(AGGREGATION.unshared())},
    ]
    for job in jobs * 2:
        hrl.run(**{"mdp": MDP, "agent": LSVIUCB(), "episodes": 3, "cache": tmp_path} | job)
    assert len(played) == len(jobs)


def test_the_key_follows_the_code_that_affects_results_and_no_other(tmp_path):
    shutil.copytree(
        Path(hrl.__file__).parent,
        tmp_path / "hrlcore",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    code = "from hrlcore.experiments.cache import Cache; print(Cache('runs').path({}, 1, 0))"
    keys = [subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)]
    for name in ("plots/style.py", "_learning/index.py", "experiments/loop.py"):
        with (tmp_path / "hrlcore" / name).open("a") as file:
            file.write("# edited\n")
        keys.append(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path))
    assert keys[0] == keys[1] != keys[2] != keys[3]


def uniform(self):
    return np.ones_like(self.plan.greedy)


@pytest.mark.parametrize("owner", [LSVIUCB, Planner])
def test_a_patched_agent_neither_reads_nor_fills_the_cache(owner, tmp_path, monkeypatch):
    def regret(seed, **options):
        return hrl.run(MDP, LSVIUCB(0.3), 300, [seed, 9], **options).total_regret[0]

    cached, honest = regret(0, cache=tmp_path), regret(1)
    with monkeypatch.context() as patch:
        patch.setattr(owner, "policy", uniform)
        assert regret(0, cache=tmp_path, n_jobs=2) == regret(1, cache=tmp_path) > cached
    assert (regret(0, cache=tmp_path), regret(1, cache=tmp_path)) == (cached, honest)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_subclass_is_not_cached_whatever_it_is_called(tmp_path):
    Mine = type("LSVIUCB", (LSVIUCB,), {"__module__": LSVIUCB.__module__})
    hrl.run(MDP, Mine(0.3), 2, cache=tmp_path)
    assert not list(tmp_path.iterdir())


def test_loading_a_lazy_import_is_no_patch(tmp_path):
    code = """
import sys, hrlcore as hrl
mdp = hrl.MDP.from_gymnasium("FrozenLake-v1", 3)
hrl.compare(mdp, {"mine": hrl.agents.PSRL()}, 2, [0], cache=sys.argv[1])
"""
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    assert len(list(tmp_path.glob("*.npz"))) == 1


def test_results_outlive_a_full_disk(tmp_path, monkeypatch, caplog):
    def full(*arguments, **arrays):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", full)
    result = hrl.run(MDP, PSRL(), 5, range(4), cache=tmp_path)
    np.testing.assert_array_equal(result.regret, hrl.run(MDP, PSRL(), 5, range(4)).regret)
    assert caplog.text.count("No space left") == 1


def test_the_default_folder_is_not_needed(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HRLCORE_CACHE", str(tmp_path / "file"))
    assert hrl.compare(MDP, {"a": PSRL()}, 5, [0])["a"].regret.shape == (1, 5)
    assert "not cached" in caplog.text


def test_a_killed_sweep_goes_on_in_two_processes_that_share_its_cache(tmp_path):
    def start(name):
        return subprocess.Popen([sys.executable, "-c", SWEEP, cache, tmp_path / name])

    cache = tmp_path / "cache"
    killed = start("never")
    while len(list(cache.glob("*.npz"))) < 4 and killed.poll() is None:
        time.sleep(0.002)
    killed.kill()
    killed.wait()
    finished = {file: file.stat().st_mtime_ns for file in cache.glob("*.npz")}
    assert len(finished) >= 4
    assert [process.wait() for process in [start("a"), start("b")]] == [0, 0]
    assert finished == {file: file.stat().st_mtime_ns for file in finished}
    for samples in (1, 8):
        fresh = hrl.run(hrl.envs.riverswim(6), hrl.agents.LSVIPHE(samples=samples), 1500, range(4))
        for name in "ab":
            np.testing.assert_array_equal(
                hrl.Results.load(tmp_path / name)[str(samples)].regret, fresh.regret
            )


def test_an_unusable_folder_is_reported_before_any_work(tmp_path, played):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="cannot keep the cache in"):
        hrl.run(MDP, PSRL(), 5, cache=tmp_path / "file")
    assert not played
