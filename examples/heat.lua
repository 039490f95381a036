-- Heat flows out of a 3-D block whose walls are held at zero: explicit steps of a 7-point stencil, with ghost cells.
--
--   kpl examples/heat.lua [FIELD.npy | SIDE] [STEPS] [NAME]
--
-- It starts from your own field, or from a built-in one whose decay is known. It saves the result as NAME.npy, and a
-- picture of the middle plane as NAME.png.

local kpl = require "kpl"

local source, name = arg[1] or "200", arg[3] or "heat"
local steps = assert(tonumber(arg[2] or 200), "STEPS must be a number")
local rate = 1 / 8 -- diffusivity * dt / dx^2; the scheme is stable up to 1/6
assert(source ~= name .. ".npy", "the result would replace the input: give another NAME")

local side = tonumber(source)
local given = not side and kpl.io.load(source)
local shape = given and given:shape() or { side, side, side }
assert(#shape == 3, "the field must have three dimensions")

-- Cells count from 0. The ghost cells at -1 and n are the walls, and stay zero.
local bounds = { { -1, shape[1] }, { -1, shape[2] }, { -1, shape[3] } }
local u, other = kpl.offset_view("u", "double", bounds), kpl.offset_view("other", "double", bounds)
local cells = kpl.mdrange({ 0, 0, 0 }, shape)

-- The built-in field is three sine modes, each of which shrinks by a known factor in a step.
local analytic = { use = { kpl.library [[
  const double modes[3][4] = {{1, 1, 1, 1.0}, {1, 2, 3, 0.6}, {1, 5, 4, 0.4}}; // half-waves in x, y, z; amplitude

  double exact(double i, double j, double k, double side, double rate, double steps) {
    double at[3] = {i + 1, j + 1, k + 1}, sum = 0;
    for (int m = 0; m < 3; m++) {
      double value = modes[m][3], decay = 1;
      for (int d = 0; d < 3; d++) {
        double angle = M_PI * modes[m][d] / (side + 1);
        value *= sin(angle * at[d]);
        decay -= 2 * rate * (1 - cos(angle));
      }
      sum += value * pow(decay, steps);
    }
    return sum;
  }
]] } }

if given then
  kpl.parallel_for("load", cells, { u = u, given = given }, [[ u(i, j, k) = given(i, j, k); ]])
else
  kpl.parallel_for("start", cells, { u = u, side = side }, [[ u(i, j, k) = exact(i, j, k, side, 0, 0); ]], analytic)
end

local function advance(to, from)
  kpl.parallel_for("step", cells, { to = to, u = from, rate = rate }, [[
    double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
    to(i, j, k) = u(i, j, k) + rate * (around - 6 * u(i, j, k));
  ]])
end

local progress, seconds = kpl.progress(steps, "heat"), 0

--- Runs `work`, which takes `count` steps, and returns the milliseconds for one.
local function timed(count, work)
  kpl.fence()
  local start = kpl.time()
  work()
  kpl.fence()
  local taken = kpl.time() - start
  seconds = seconds + taken
  progress:step(count)
  return 1000 * taken / count
end

-- The first steps are launched one by one, for comparison.
local batch = 48
local batches = math.max(math.floor((steps - 8) / batch), 0)
local launched = steps - batches * batch
advance(other, u) -- compiles the kernel before the clock starts
local one_by_one = timed(launched, function()
  for _ = 1, launched do
    advance(other, u)
    u, other = other, u
  end
end)

-- The rest are replays of a graph, which kpl may take through memory several steps at a time.
local two_steps = kpl.graph(function()
  advance(other, u)
  advance(u, other)
end, { optimize = true })
local in_graph = math.huge
for _ = 1, batches do
  in_graph = math.min(in_graph, timed(batch, function() two_steps:launch(batch / 2) end))
end
progress:close()

local residual = kpl.parallel_reduce("residual", cells, { u = u, before = other }, [[
  double change = u(i, j, k) - before(i, j, k);
  acc += change * change;
]])
local result = u:sub({ 0, shape[1] }, { 0, shape[2] }, { 0, shape[3] })
print(("%s cells, %d steps on %s: %.3f s, at best %.1f GB/s of cells read and written"):format(
  table.concat(shape, " x "), steps, kpl.space():name(), seconds,
  16e-6 * result:size() / math.min(one_by_one, in_graph)))
if batches > 1 then
  print(("a step takes %.3f ms when launched, and %.3f ms in the graph's best batch: %.1f times as fast"):format(
    one_by_one, in_graph, one_by_one / in_graph))
end
print(("residual (root mean square change in a step): %.6e"):format(math.sqrt(residual / result:size())))
assert(residual < math.huge, "the field holds a NaN or an infinity")

if side then
  local worst = kpl.parallel_reduce("error", cells, { u = u, side = side, rate = rate, steps = steps }, [[
    acc = kpl_max(acc, fabs(u(i, j, k) - exact(i, j, k, side, rate, steps)));
  ]], kpl.max "double", analytic)
  print(("largest difference from the analytic decay: %.1e"):format(worst))
  assert(worst < 1e-10, "the result is wrong")
end

kpl.io.save(name .. ".npy", result)
kpl.io.save_png(name .. ".png", result:sub(math.floor(shape[1] / 2), kpl.ALL, kpl.ALL))
print(("saved %s.npy and %s.png"):format(name, name))
