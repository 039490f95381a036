"""The JAX peer. Its command line and output are described in lib/programs.lua, and its problems in problems/graphs.h.

Each row is `jit` over a `fori_loop`, with the state donated. JAX_PLATFORMS=cpu runs it without a GPU.
"""

import math
import os
import statistics
import sys
import time

os.environ.setdefault("JAX_PLATFORMS", "cuda")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # The other programs hold their arrays too.

import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)

N, CUBE, SAMPLING_SECONDS = int(sys.argv[1]), int(sys.argv[3]), float(sys.argv[5])
STEPS, WATER_STEPS = 48, 50
MOST_TURNS, FEWEST_TURNS = 9, 3
INNER = slice(1, -1)


class WrongAnswer(Exception):
    pass


def require(holds):
    if not holds:
        raise WrongAnswer


def await_turn():
    print("wait", flush=True)
    sys.stdin.readline()


def time_once(work):
    start = time.perf_counter()
    jax.block_until_ready(work())
    return time.perf_counter() - start


def median_time(work, turns):
    """As in peers/common/harness.hpp."""
    time_once(work)
    samples = []
    for _ in range(turns):
        await_turn()
        stop = time.perf_counter() + SAMPLING_SECONDS / MOST_TURNS
        first = time_once(work)
        samples.append(first if time.perf_counter() >= stop else time_once(work))
        while time.perf_counter() < stop:
            samples.append(time_once(work))
    return statistics.median_high(samples)


class Replays:
    """Each call takes the state through `count` replays of `step`."""

    def __init__(self, step, count, state):
        def run(start):
            return jax.lax.fori_loop(0, count, lambda _, now: step(*now), start)

        self.run, self.state = jax.jit(run, donate_argnums=0), state

    def __call__(self):
        self.state = self.run(self.state)
        return self.state


@jax.jit
def digest(field):
    return jnp.sum(jnp.abs(field).ravel().astype(jnp.float64) * (1 + jnp.arange(field.size, dtype=jnp.int32) % 61))


@jax.jit
def distance(field, answer):
    return jnp.max(jnp.abs(field - answer))


def wave_angle(side):
    return math.pi * ((side - 1) // 16) / (side - 1)


def time_swaps(interior_after, side, rank, dtype, steps, decay, tolerance):
    """Times a stencil in two buffers, and as a function of one array, and keeps the faster."""
    inner = (INNER,) * rank

    @jax.jit
    def standing_wave(amplitude):
        line = jnp.sin(wave_angle(side) * jnp.arange(side))
        return (1 + amplitude * math.prod(jnp.ix_(*[line] * rank))).astype(dtype)

    def in_two_buffers(u, other):
        other = other.at[inner].set(interior_after(u))
        return u.at[inner].set(interior_after(other)), other

    def as_function(u):
        # Without the barrier, XLA may work out the first step anew for each point of the second.
        other = jax.lax.optimization_barrier(jnp.pad(interior_after(u), 1, constant_values=1))
        return (jnp.pad(interior_after(other), 1, constant_values=1),)

    trials = []
    for step, buffers in (in_two_buffers, 2), (as_function, 1):
        work = Replays(step, steps // 2, tuple(standing_wave(1.0) for _ in range(buffers)))
        u = work()[0]
        require(distance(u, standing_wave(decay**steps)) <= tolerance)
        check = float(digest(u))
        trials.append((time_once(work), check, work))
    _, check, work = min(trials, key=lambda trial: trial[0])
    return median_time(work, FEWEST_TURNS) / steps, check


def heat_3d():
    def interior_after(u):
        m = INNER
        around = u[:-2, m, m] + u[2:, m, m] + u[m, :-2, m] + u[m, 2:, m] + u[m, m, :-2] + u[m, m, 2:]
        return u[m, m, m] + 0.125 * (around - 6 * u[m, m, m])

    side, steps = CUBE + 2, STEPS // 2 if jax.default_backend() == "cpu" else STEPS
    return time_swaps(interior_after, side, 3, jnp.float64, steps, 1 - 0.75 * (1 - math.cos(wave_angle(side))), 1e-9)


def jacobi(dtype, tolerance):
    def interior_after(u):
        return 0.2 * (u[INNER, INNER] + u[INNER, :-2] + u[INNER, 2:] + u[:-2, INNER] + u[2:, INNER])

    side = math.isqrt(N) - 24
    return time_swaps(interior_after, side, 2, dtype, STEPS, 0.2 * (1 + 4 * math.cos(wave_angle(side))), tolerance)


def fdtd_2d():
    """Each field holds only the cells and faces that exist, which spares XLA the updates of slices."""
    side = math.isqrt(N // 4) - 24
    angle = wave_angle(side)

    def standing_wave(amplitude):
        line = jnp.cos(angle * (jnp.arange(side - 1) + 0.5))
        return amplitude * jnp.outer(line, line)

    def step(ex, ey, hz):
        ey = ey - 0.5 * jnp.pad(hz[1:] - hz[:-1], ((1, 1), (0, 0)))
        ex = ex - 0.5 * jnp.pad(hz[:, 1:] - hz[:, :-1], ((0, 0), (1, 1)))
        return ex, ey, hz - 0.7 * (ex[:, 1:] - ex[:, :-1] + ey[1:] - ey[:-1])

    e, h, slope = 0, 1, 2 * math.sin(angle / 2)
    for _ in range(STEPS):
        e += 0.5 * slope * h
        h -= 0.7 * 2 * slope * e
    work = Replays(step, STEPS, (jnp.zeros((side - 1, side)), jnp.zeros((side, side - 1)), standing_wave(1)))
    hz = work()[2]
    require(distance(hz, standing_wave(h)) <= 1e-9)
    check = float(digest(jnp.pad(hz, (0, 1))))
    return median_time(work, FEWEST_TURNS) / STEPS, check


def fused_chain():
    def wave(count, offset):
        value = (jnp.arange(count, dtype=jnp.int32) + offset) % 1021 - 510
        return (value + (value == 0)).astype(jnp.float64)

    @jax.jit
    def dot(x, y):
        a = 2 * x + y
        return jnp.sum((jnp.maximum(0.5 * jnp.abs(a) - x, y) + a) * x)

    wave, n = jax.jit(wave, static_argnums=0), N // 2
    x, y = wave(n, 0), wave(n, 7)
    check = float(dot(x, y))
    require(check == n // 1021 * dot(x[:1021], y[:1021]) + dot(x[: n % 1021], y[: n % 1021]))
    return median_time(lambda: dot(x, y), MOST_TURNS), check


def small_step():
    def with_walls(q, x_sign, y_sign):
        q = q.at[0, INNER].set(x_sign * q[1, INNER]).at[-1, INNER].set(x_sign * q[-2, INNER])
        return q.at[INNER, 0].set(y_sign * q[INNER, 1]).at[INNER, -1].set(y_sign * q[INNER, -2])

    def flux(q, u, c, pressure, left, right):
        speed, carried = jnp.abs(u) + c, q * u + pressure
        return 0.5 * (carried[left] + carried[right] - jnp.maximum(speed[left], speed[right]) * (q[right] - q[left]))

    def step(h, hu, hv, dye):
        h, hu, hv = with_walls(h, 1, 1), with_walls(hu, -1, 1), with_walls(hv, 1, -1)
        dye = with_walls(dye, 1, 1).at[0, INNER].set(2)
        u, v, c, pressure = hu / h, hv / h, jnp.sqrt(h), 0.5 * h * h

        def updated(q, x_pressure, y_pressure):
            fx = flux(q, u, c, x_pressure, jnp.s_[:-1, INNER], jnp.s_[1:, INNER])
            fy = flux(q, v, c, y_pressure, jnp.s_[INNER, :-1], jnp.s_[INNER, 1:])
            return q - 0.2 * jnp.pad(fx[1:] - fx[:-1] + fy[:, 1:] - fy[:, :-1], 1)

        return updated(h, 0, 0), updated(hu, pressure, 0), updated(hv, 0, pressure), updated(dye, 0, 0)

    line = jnp.cos(4 * math.pi / 256 * (jnp.arange(258) - 0.5))
    depth = 1 + 0.1 * jnp.outer(line, line)
    work = Replays(step, WATER_STEPS, (depth, jnp.zeros_like(depth), jnp.zeros_like(depth), depth.copy()))
    h, hu, hv, _ = state = work()
    require(abs(jnp.sum(1 - h[INNER, INNER])) < 1e-8 and jnp.sum(jnp.abs(hu - hv.T)[INNER, INNER]) < 1e-8)
    check = sum(float(digest(field)) for field in state)
    return median_time(work, MOST_TURNS) / WATER_STEPS, check


ROWS = {
    "heat_3d": heat_3d,
    "jacobi_f32": lambda: jacobi(jnp.float32, 1e-4),
    "jacobi_f64": lambda: jacobi(jnp.float64, 1e-9),
    "fdtd_2d": fdtd_2d,
    "fused_chain": fused_chain,
    "small_step": small_step,
}

for row in sys.argv[6:]:
    print(f"begin\t{row}")
    await_turn()
    if row in ROWS:
        print(f"about\tJAX {jax.__version__}")
        try:
            print("result\tJAX\t%.9g\t%.17g" % ROWS[row]())
        except WrongAnswer:
            print("error\tthe answer is wrong")
print("done")
