"""Environments, one family per file."""

from hrlcore.envs.hallway import hallway
from hrlcore.envs.lowrank import low_rank_blocks
from hrlcore.envs.riverswim import block_riverswim, riverswim

__all__ = ["hallway", "low_rank_blocks", "block_riverswim", "riverswim"]
