"""A queue, whose dynamics repeat while its cost differs in every state."""

from typing import Any

import numpy as np

from hrlcore._support.checks import number, numbers, require_memory, whole
from hrlcore.envs.outcomes import along_a_line, kernel_of
from hrlcore.mdp import MDP


def queue(
    capacity: int = 30,
    horizon: int = 60,
    *,
    arrival: float = 0.45,
    service: Any = (0.2, 0.5, 0.7),
    service_cost: Any = (0, 1, 3),
    holding_cost: float = 0.3,
) -> MDP:
    """A queue whose length, from 0 to `capacity`, is the state. It starts half full.

    In one step a job arrives with chance `arrival`, and under action a one is served with chance
    `service[a]`. The queue grows or shrinks if only one of the two happens. The reward is minus
    the cost: `holding_cost` for each job that waits, and `service_cost[a]`.
    """
    capacity = whole("capacity", capacity)
    arrival = number("arrival", arrival, at_least=0, at_most=1)
    holding_cost = number("holding_cost", holding_cost)
    service = numbers("service", service)
    service_cost = numbers("service_cost", service_cost)
    if service.ndim != 1 or service.size == 0 or not ((service >= 0) & (service <= 1)).all():
        raise ValueError(f"service must list a chance for each action, not {service.tolist()}")
    if service_cost.shape != service.shape:
        raise ValueError(f"service_cost must list a cost for each of the {len(service)} actions")
    require_memory(400 * capacity * len(service), "this queue")

    shrinks = (1 - arrival) * service
    grows = arrival * (1 - service)
    stays = arrival * service + (1 - arrival) * (1 - service)
    P = kernel_of(along_a_line(capacity + 1), np.c_[shrinks, stays, grows])
    cost = holding_cost * np.arange(capacity + 1)[:, None] + service_cost
    return MDP.from_arrays(P, 0 - cost, horizon, start=capacity // 2)
