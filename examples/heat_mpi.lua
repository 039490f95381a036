-- Heat flows out of a 3-D block that is shared among MPI ranks. It is periodic in x, and its other walls are at zero.
--
--   mpirun -n 4 kpl examples/heat_mpi.lua [SIDE] [STEPS] [NAME]
--
-- It saves the field as NAME-STEP.npy every 100 steps and at the end. Started again, on any number of ranks, it goes on
-- from the latest of these, and ends with the same bits as a run that never stopped.

local kpl = require "kpl"
local mpi = require "kpl.mpi"

local side = assert(tonumber(arg[1] or 61), "SIDE must be a number")
local steps = assert(tonumber(arg[2] or 200), "STEPS must be a number")
local name, rate = arg[3] or "heat_mpi", 1 / 8 -- diffusivity * dt / dx^2

local grid = mpi.grid({ side, side, side }, { periodic = { true, false, false } })
local u, other, cells = grid:view("u", "double"), grid:view("other", "double"), grid:range()

-- The field is one mode, which shrinks by a known factor in a step.
local analytic = { use = { kpl.library [[
  double exact(double i, double j, double k, double side, double rate, double steps) {
    double around = 2 * M_PI / side, across = M_PI / (side + 1);
    double decay = 1 - 2 * rate * (3 - cos(around) - 2 * cos(across));
    return cos(around * i + 1) * sin(across * (j + 1)) * sin(across * (k + 1)) * pow(decay, steps);
  }
]] } }

-- A small file names the latest checkpoint. It is replaced after the field is safe, so a crash never mixes two.
local function field_path(step) return ("%s-%d.npy"):format(name, step) end
local latest_path = name .. "-latest.npy"
local latest = io.open(latest_path)
local saved = latest and latest:close() and kpl.io.load(latest_path):get()

local function checkpoint(step)
  local field = grid:gather(u)
  if not field then return end
  kpl.io.save(field_path(step), field)
  kpl.io.save(latest_path, kpl.from_table("int64", step))
  if saved then os.remove(field_path(saved)) end
  saved = step
end

if saved then
  local field = kpl.io.load(field_path(saved))
  assert(field:extent(0) == side and saved <= steps, "the checkpoint is of another run: give another NAME")
  kpl.parallel_for("restart", cells, { u = u, field = field }, [[ u(i, j, k) = field(i, j, k); ]])
  field:free()
else
  kpl.parallel_for("start", cells, { u = u, side = side }, [[ u(i, j, k) = exact(i, j, k, side, 0, 0); ]], analytic)
end
mpi.barrier() -- every rank has read the checkpoint before a new one replaces it

local first, start = saved or 0, kpl.time()
for step = first + 1, steps do
  grid:exchange(u)
  kpl.parallel_for("step", cells, { to = other, u = u, rate = rate }, [[
    double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
    to(i, j, k) = u(i, j, k) + rate * (around - 6 * u(i, j, k));
  ]])
  u, other = other, u
  if step % 100 == 0 or step == steps then checkpoint(step) end
end

local worst = mpi.parallel_reduce("error", cells, { u = u, side = side, rate = rate, steps = steps }, [[
  double difference = fabs(u(i, j, k) - exact(i, j, k, side, rate, steps));
  acc = kpl_max(acc, isnan(difference) ? INFINITY : difference);
]], kpl.max "double", analytic)
assert(worst < 1e-10, "the result is wrong")

if mpi.rank() == 0 then
  print(("%d^3 cells, steps %d to %d, %d ranks on %s: %.3f s"):format(
    side, first, steps, mpi.size(), kpl.space():name(), kpl.time() - start))
  print(("largest difference from the analytic decay: %.1e"):format(worst))
end
