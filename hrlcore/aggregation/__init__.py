"""SubMDPs and dynamics aggregation (Section 5)."""

from hrlcore.aggregation.aggregation import Aggregation
from hrlcore.aggregation.maps import Maps

__all__ = ["Aggregation", "Maps"]
