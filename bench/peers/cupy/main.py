"""The CuPy peer. Its command line and output are described in lib/programs.lua."""

import inspect
import os
import statistics
import sys
import time

sys.dont_write_bytecode = True
sys.path.append(os.path.join(os.path.dirname(__file__), "..", "rows"))
import views

ITERATIONS = 100


def poisson(side):
    """The 7-point Laplacian on side^3 cells, in CSR form with 32-bit indices."""
    import cupy
    from cupyx.scipy import sparse

    rows = cupy.arange(side**3, dtype=cupy.int32)
    x, y, z = rows // side**2, rows // side % side, rows % side
    present = cupy.stack([x > 0, y > 0, z > 0, rows >= 0, z < side - 1, y < side - 1, x < side - 1], axis=1)
    offsets = cupy.array([-(side**2), -side, -1, 0, 1, side, side**2], dtype=cupy.int32)
    start = cupy.zeros(side**3 + 1, dtype=cupy.int32)
    start[1:] = cupy.cumsum(present.sum(axis=1))
    value = (present * cupy.where(offsets == 0, 6.0, -1.0))[present]
    return sparse.csr_matrix((value, (rows[:, None] + offsets)[present], start), shape=(side**3, side**3))


def cg(cube, sampling_seconds):
    import cupy
    from cupyx.scipy.sparse import linalg

    side = cube // 4
    a, b = poisson(side), cupy.arange(side**3) % 1021 - 510.0
    b += b == 0
    relative = "rtol" if "rtol" in inspect.signature(linalg.cg).parameters else "tol"

    def solve():
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        x, _ = linalg.cg(a, b, maxiter=ITERATIONS, atol=0, **{relative: 0})
        cupy.cuda.Device().synchronize()
        return time.perf_counter() - start, x

    _, x = solve()
    samples, stop = [], time.perf_counter() + sampling_seconds
    while len(samples) < 9 or time.perf_counter() < stop:
        samples.append(solve()[0])
    print(f"about\tCuPy {cupy.__version__}")
    print(f"result\tCuPy\t{statistics.median_high(samples) / ITERATIONS:.9g}\t{float(b @ x):.17g}")


for row in sys.argv[6:]:
    print(f"begin\t{row}\nwait", flush=True)
    sys.stdin.readline()
    if row == "cg":
        cg(int(sys.argv[3]), float(sys.argv[5]))
    elif row in views.ROWS:
        import cupy

        views.run(row, "CuPy", cupy, cupy.cuda.Device().synchronize)
        cupy.get_default_memory_pool().free_all_blocks()
print("done")
