"""Figures drawn from results. Nothing here computes a result."""
