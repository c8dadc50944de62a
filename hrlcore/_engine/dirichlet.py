"""Draws from Dirichlet posteriors, which are most of the work of posterior sampling.

A table is filled a piece at a time. Each place in a piece has a stream of random bits to itself,
so the loops vectorise. A run's generator seeds its streams, and SplitMix64 advances them.
"""

from collections.abc import Sequence

import numpy as np

from hrlcore._engine.compiling import allocation_free, compiled
from hrlcore._engine.sampling import CHANCES, LEVELS, best_of
from hrlcore._support.checks import Array

PIECE = 256  # places for each run
BYTES_PER_RUN = 64 * PIECE
_EXPONENTIALS = -np.log(CHANCES).astype(np.float32)


class Dirichlet:
    """Each run's posteriors, whose parameters are prior + weight·counts."""

    def __init__(self, rngs: Sequence[np.random.Generator], prior: Array, weight: Array) -> None:
        seeds = [rng.bit_generator.random_raw(PIECE) for rng in rngs]
        self.streams = np.column_stack(seeds).ravel()
        self.prior, self.weight = np.tile(prior, PIECE), np.tile(weight, PIECE)

    @np.errstate(over="ignore")  # as compiled code does; the streams wrap round on purpose
    def draw(self, offsets: Array, counts: Array, out: Array) -> None:
        """Fill `out` like `counts`, (steps, n, runs), with a distribution between each offsets."""
        self.gammas(counts, out)
        _normalise(self.streams, offsets, out)

    def gammas(self, counts: Array, out: Array) -> None:
        """Fill `out` with independent gamma variables, whose shapes are the parameters."""
        tables = best_of(1), _EXPONENTIALS
        _gammas(self.streams, *tables, self.prior, self.weight, counts.ravel(), out.ravel())


@compiled
def _gammas(
    streams: Array,
    normals: Array,
    exponentials: Array,
    prior: Array,
    weight: Array,
    counts: Array,
    out: Array,
) -> None:
    """Marsaglia and Tsang's method proposes d(1 + y)³ for a normal y, and tests it against a
    uniform u. A bound on that test, which needs no logarithm, accepts nearly all proposals."""
    size = len(streams)
    shapes = np.empty(size)
    bits = np.empty(size, np.uint64)
    looked_up = np.empty(size, np.float32)
    for first in range(0, len(out), size):
        counted, drawn = counts[first : first + size], out[first : first + size]
        places = range(len(drawn))
        any_small = False
        for i in places:
            shapes[i] = prior[i] + weight[i] * counted[i]
            any_small |= shapes[i] < 1
            bits[i] = _next_bits(streams, i)
        for i in places:
            looked_up[i] = normals[_level(bits[i], 0)]
        for i in places:
            d = shapes[i] + (shapes[i] < 1) - 1 / 3
            y = looked_up[i] / np.sqrt(9 * d)
            u = (_level(bits[i], 1) + 0.5) / LEVELS
            surely = (1 - u) * min(1 + y, 1.0) > 0.75 * d * y**4
            drawn[i] = d * (1 + y) ** 3 if surely else -1.0
        for i in places:
            while drawn[i] < 0:  # the test itself
                d = shapes[i] + (shapes[i] < 1) - 1 / 3
                x = np.float64(normals[_level(bits[i], 0)])
                v = (1 + x / np.sqrt(9 * d)) ** 3
                log_u = -exponentials[_level(bits[i], 1)]
                if v > 0 and log_u < x * x / 2 + d * (1 - v + np.log(v)):
                    drawn[i] = d * v
                else:
                    bits[i] = _next_bits(streams, i)
        if any_small:  # those were drawn with shape + 1
            for i in places:
                looked_up[i] = exponentials[_level(bits[i], 2)]
            for i in places:
                drawn[i] /= _exp((shapes[i] < 1) * looked_up[i] / shapes[i])


@allocation_free
def _normalise(streams: Array, offsets: Array, out: Array) -> None:
    """Divide each row by its sum."""
    for table in out:
        for row in range(len(offsets) - 1):
            start, end = offsets[row], offsets[row + 1]
            for run in range(table.shape[1]):
                total = 0.0
                for i in range(start, end):
                    total += table[i, run]
                if total == 0:  # all underflowed, so one of them dwarfs the rest
                    table[start + _next_bits(streams, run) % (end - start), run] = total = 1.0
                for i in range(start, end):
                    table[i, run] /= total


@allocation_free
def _next_bits(streams: Array, i: int) -> np.uint64:
    """64 random bits from stream i."""
    streams[i] += np.uint64(0x9E3779B97F4A7C15)
    bits: np.uint64 = streams[i]
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@allocation_free
def _level(bits: np.uint64, n: int) -> np.uint16:
    """The n-th of the four integers below `LEVELS` that 64 bits hold."""
    return np.uint16(bits >> np.uint64(16 * n))


@allocation_free
def _exp(x: float) -> float:
    """eˣ for x ≥ 0, in a form that vectorises. Its logarithm is within 0.001% of x."""
    t = x / 4096
    return (1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24))))) ** 4096
