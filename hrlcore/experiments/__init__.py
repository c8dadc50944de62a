"""Running, comparing and tuning agents, and keeping the results."""
