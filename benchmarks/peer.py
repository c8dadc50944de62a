"""Times rlberry for throughput.py. It runs in an environment of its own, answering one request
per line: the MDP's file, the agent's class, and whether the model depends on the step."""

import json
import sys
import time

import numpy as np
from rlberry import agents
from rlberry.envs.finite import FiniteMDP

for line in sys.stdin:
    path, name, per_step = json.loads(line)
    with np.load(path) as file:
        env, horizon = FiniteMDP(file["r"], file["P"], file["start"]), int(file["horizon"])
    agent = getattr(agents, name)(env, horizon=horizon, gamma=1.0, stage_dependent=per_step)
    agent.set_writer(None)  # logging is no part of the algorithm
    agent.fit(1)  # compiles
    episodes, began = 0, time.process_time()
    while time.process_time() - began < 0.7:
        agent.fit(more := 1 + episodes // 2)
        episodes += more
    print("seconds", (time.process_time() - began) / episodes, flush=True)
