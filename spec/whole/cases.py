"""Writes seeded cases for numpy_spec.lua, with NumPy's answers: python3 cases.py FOLDER SEED COUNT.

It prints a Lua table. The arrays are .npy files in the folder. NumPy 1.24 to 1.26 can follow the rules of NumPy 2, and
are told to; with an older one it prints nothing.
"""

import itertools
import random
import sys

import numpy as np

if np.__version__.startswith("1."):
    if not hasattr(np, "_set_promotion_state"):
        sys.exit()
    np._set_promotion_state("weak")
np.seterr(all="ignore")

FOLDER, SEED, COUNT = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
NAMES = {"float16": "half", "float32": "float", "float64": "double"}
TYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]
PLAIN = {"true": True, "3": 3, "1.5": 1.5, "{ re = 0.5, im = 2 }": 0.5 + 2j}
REDUCTIONS = ["sum", "mean", "min", "max", "any", "all"]
# Short lines, one chunk with and without a tail, and several chunks.
LENGTHS = [1, 3, 16, 37, 256, 700]

rng = random.Random(SEED)
files = itertools.count()


def name_of(dtype):
    return NAMES.get(dtype.name, dtype.name)


def lua_list(items):
    return "{ %s }" % ", ".join(map(str, items))


def saved(array):
    path = f"{FOLDER}/{next(files)}.npy"
    np.save(path, array)
    return f'load "{path}"'


def evaluate(text, values):
    """Lua's text in Python. It raises where NumPy refuses."""
    return eval(text.replace("^", "**"), {}, values)


def result_types():
    """Lua's text over `a` and `b`; their types, or plain values; and the result's type, or false for an error."""
    arrays = {f'"{name_of(dtype)}"': np.ones(2, dtype) for dtype in TYPES}
    both = {**arrays, **PLAIN}
    pairs = [(a, b) for a in both for b in both if a in arrays or b in arrays]
    rows = [(f"a {operator} b", a, b) for operator in "+-*/^" for a, b in pairs] + [("-a", a, a) for a in arrays]
    for text, a, b in rows:
        try:
            # np.power has none of the shortcuts that the operator takes for some exponents.
            result = np.power(both[a], both[b]) if "^" in text else evaluate(text, {"a": both[a], "b": both[b]})
            answer = f'"{name_of(result.dtype)}"'
        except TypeError:
            answer = "false"
        yield lua_list([f'"{text}"', a, b, answer])


def numbers(dtype, shape):
    """Small multiples of 1/4, so that most sums and products are exact."""
    state = np.random.RandomState(rng.getrandbits(32))
    if dtype.kind == "c":
        return (state.randint(1, 9, shape) / 4 + 1j * state.randint(-8, 9, shape) / 4).astype(dtype)
    if dtype.kind == "f":
        return (state.randint(1, 13, shape) * state.choice([-0.25, 0.25], shape)).astype(dtype)
    return state.randint(*{"b": (0, 2), "i": (-100, 101), "u": (0, 200)}[dtype.kind], shape).astype(dtype)


def operand(dtype, shape):
    """An array of any layout, steps and first indices; and the Lua that gives the same."""
    order, steps = rng.sample(range(len(shape)), len(shape)), [rng.choice([1, 1, 1, 2, -1]) for _ in shape]
    whole = np.asarray(numbers(dtype, [shape[d] * abs(steps[d]) for d in order]))
    back = [order.index(d) for d in range(len(shape))]
    array = whole.transpose(back)[tuple(slice(None, None, step) for step in steps) + (...,)]
    picks = [lua_list((0, n * step, step) if step > 0 else (n - 1, -1, -1)) for n, step in zip(shape, steps)]
    view = f"({saved(whole)}):transpose({lua_list(back)}):sub({', '.join(picks)})"
    return array, f"kpl.offset_view({view}, {lua_list(rng.randint(-2, 2) for _ in shape)})"


def narrowed(shape):
    """A shape that broadcasts to this one."""
    return [rng.choice([extent, extent, 1]) for extent in shape[rng.choice([0, 0, 1, len(shape)]):]]


def case(number):
    """Every type leads in turn, and each action meets each kind of line. Returns None if NumPy has no finite answer."""
    action = (["eval", "store"] + REDUCTIONS)[number % 8]
    shape = [rng.choice([2, 3, 9]) for _ in range(rng.randint(1, 3))]
    d = rng.randrange(len(shape))
    shape[d] = LENGTHS[(number + number // 24) % len(LENGTHS)]
    lead = TYPES[(number + number // 56) % len(TYPES)]
    operands = {"a": operand(lead, shape)}
    operands.update({name: operand(rng.choice([lead, lead, rng.choice(TYPES)]), narrowed(shape)) for name in "bc"})
    inner = rng.choice(["a + b", "a - b", "a * b", "b / a", "-a", "a ^ 2", "a ^ 3", "a * a"])
    text = rng.choice(["(%s) + c", "c - (%s)", "(%s) * c", "(%s) / c", "2 * (%s)", "(%s) + 0.25"]) % inner
    arrays = {name: array for name, (array, _) in operands.items()}
    if lead.kind == "b" and "^" in text:
        return None  # NumPy's releases differ on the type.
    try:
        part, values = evaluate(inner, arrays), evaluate(text, arrays)
    except TypeError:
        return None
    if action in ("min", "max") and values.dtype.kind == "c":
        return None

    is_exact = "^ 3" not in text and values.dtype.kind != "c"
    size = max(np.abs(part).max(), np.abs(values).max()) * 4.0
    if action == "eval":
        answer, text = values, f"({text}):eval()"
    elif action == "store":
        answer, text = values, f"stored({operand(values.dtype, shape)[1]}, {text})"
    else:
        axis = d if rng.random() < 0.75 else None
        # Along a dimension, NumPy would round a sum of halves at every step.
        is_half_sum = action in ("sum", "mean") and values.dtype == np.float16
        answer = np.asarray(getattr(values.astype("f8") if is_half_sum else values, action)(axis))
        answer, text = answer.astype("f2") if is_half_sum else answer, f"({text}):{action}({'' if axis is None else d})"
        if action in ("sum", "mean"):
            is_exact, size = False, size * (values.size / answer.size if action == "sum" else 1)
    if not np.isfinite(values).all() or not np.isfinite(answer).all():
        return None
    rounded = [x.dtype for x in (np.asarray(part), values, answer) if x.dtype.kind in "fc"]
    tolerance = 0 if is_exact or answer.dtype.kind not in "fc" else max(np.finfo(t).eps for t in rounded) * size
    views = ", ".join(view for _, view in operands.values())
    name = f"{number}: {text.split('stored')[0] or 'a store'} on {name_of(lead)} {lua_list(shape)}"
    return (f'{{ name = "{name}", tolerance = {float(tolerance)!r}, expected = function() return {saved(answer)} end,\n'
            f"  run = function() local a, b, c = {views} return {text} end }}")


def cases():
    for number in range(COUNT):
        # min and max refuse every case that a complex type leads.
        yield from itertools.islice(filter(None, (case(number) for _ in range(50))), 1)


def ranges():
    for call in ["arange(7)", "arange(-3, 20, 4)", "arange(5, -5, -3)", "arange(3, 3)", "arange(0.1, 1, 0.07)",
                 "arange(1, 2, 0.1)", "linspace(0, 1, 11)", "linspace(0.3, -7, 29)", "linspace(2, 3, 1)"]:
        yield f"{{ name = '{call}', run = function() return kpl.{call} end, expected = function() return " \
              f"{saved(eval('np.' + call))} end, tolerance = 0 }}"


print("local kpl, load, stored = ...")
print("return { types = { %s },\ncases = { %s } }" % (",\n".join(result_types()), ",\n".join([*cases(), *ranges()])))
