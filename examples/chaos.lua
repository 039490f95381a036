-- A ring of pendulums, joined by Toda's exponential springs, swings chaotically: a change in the last bit of one angle
-- soon changes every digit. Even so, the digest of its last state is the same on every CPU and GPU.
--
--   kpl examples/chaos.lua [PENDULUMS [STEPS]]

local kpl = require "kpl"

local n = assert(tonumber(arg[1] or 256), "PENDULUMS must be a number")
local steps = assert(tonumber(arg[2] or 10000), "STEPS must be a number")

-- Ring 1 is a twin of ring 0, but for a nudge.
local state = { angle = kpl.view("angle", "double", { 2, n }), speed = kpl.view("speed", "double", { 2, n }) }
state.n, state.gravity, state.dt, state.rng = kpl.int64(n), 9.81, 0.02, kpl.random_pool(1)
local rings = kpl.mdrange(state.angle)

kpl.parallel_for("release", n, state, [[
  angle(0, i) = 4 * kpl_rand_double(rng) - 2;
  angle(1, i) = i == 0 ? nextafter(angle(0, i), 2.0) : angle(0, i);
]])

local function energy()
  return kpl.parallel_reduce("energy", n, state, [[
    double stretch = angle(0, (i + 1) % n) - angle(0, i);
    acc += speed(0, i) * speed(0, i) / 2 + gravity * (1 - cos(angle(0, i))) + (expm1(-stretch) + stretch);
  ]])
end

local function drift() kpl.parallel_for("drift", rings, state, "angle(i, j) += dt / 2 * speed(i, j);") end

local initial = energy()
for _ = 1, steps do
  drift()
  kpl.parallel_for("kick", rings, state, [[
    double here = angle(i, j), before = angle(i, (j + n - 1) % n), after = angle(i, (j + 1) % n);
    speed(i, j) += dt * (exp(before - here) - exp(here - after) - gravity * sin(here));
  ]])
  drift()
end

local apart = kpl.parallel_reduce("twins", n, state, "acc = kpl_max(acc, fabs(angle(0, i) - angle(1, i)));", kpl.max())
local digest = kpl.parallel_reduce("digest", rings, state, [[
  uint64_t bits = __double_as_longlong(angle(i, j)) + 3 * (uint64_t)__double_as_longlong(speed(i, j));
  acc += bits * (2 * (i * n + j) + 1) * 0x9e3779b97f4a7c15 >> 40;
]], kpl.sum "int64")

local change = energy() / initial - 1
print(("after %d steps on %s, the energy has changed by %.3e"):format(steps, kpl.space():name(), change))
print(("twins that began one bit apart now differ by %.3g"):format(apart))
print(("digest %.0f"):format(digest))
assert(math.abs(change) < 1e-2, "energy is not conserved")
