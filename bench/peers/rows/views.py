"""The rows of rows/views.lua, for NumPy and CuPy. `xp` is either module."""

import math
import statistics
import sys
import time

N, CUBE, SAMPLING_SECONDS = int(sys.argv[1]), int(sys.argv[3]), float(sys.argv[5])
SIDE = math.isqrt(N) - 24
PERIOD, SHIFT, TURNS, MOST_TURNS = 1021, 7, 3, 9


def waves(xp, shape, offset=0):
    """As `wave` in problems/basics.h."""
    period = (xp.arange(PERIOD) + offset) % PERIOD - 510.0
    period += period == 0
    size = math.prod(shape)
    return xp.tile(period, size // PERIOD + 1)[:size].reshape(shape)


def expression_sum(xp):
    x, y, z = (waves(xp, (N // 2,), k * SHIFT) for k in range(3))
    return lambda: float((3 * x + y * y - z).sum()), lambda total: total


def sum_along(shape, dimension):
    def prepare(xp):
        m = waves(xp, shape)
        return lambda: m.sum(dimension), lambda sums: float((sums.ravel() * (1 + xp.arange(sums.size) % 61)).sum())

    return prepare


ROWS = {"expression_sum": expression_sum}
for kind, extents in {"square": (SIDE, SIDE), "tall": (N // 4, 4), "wide": (64, N // 64), "cube": (CUBE,) * 3}.items():
    ROWS.update({f"{kind}_sum_{d}": sum_along(extents, d) for d in range(len(extents))})


def run(row, name, xp, wait):
    """Times a row as peers/common/harness.hpp does, in its fewest turns."""
    work, digest = ROWS[row](xp)

    def time_once():
        wait()
        start = time.perf_counter()
        work()
        wait()
        return time.perf_counter() - start

    check, samples = digest(work()), []
    for _ in range(TURNS):
        print("wait", flush=True)
        sys.stdin.readline()
        stop = time.perf_counter() + SAMPLING_SECONDS / MOST_TURNS
        first = time_once()
        samples.append(first if time.perf_counter() >= stop else time_once())
        while time.perf_counter() < stop:
            samples.append(time_once())
    print(f"about\t{name} {xp.__version__}")
    print(f"result\t{name}\t{statistics.median_high(samples):.9g}\t{check:.17g}")
