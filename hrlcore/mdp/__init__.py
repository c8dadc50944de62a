"""The MDP, its values, and the forms that it is read from (Section 3)."""

from hrlcore.mdp.mdp import MDP, require_mdp

__all__ = ["MDP", "require_mdp"]
