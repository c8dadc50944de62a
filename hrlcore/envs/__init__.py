"""Environments, one family per file."""

from hrlcore.envs.riverswim import block_riverswim, riverswim

__all__ = ["block_riverswim", "riverswim"]
