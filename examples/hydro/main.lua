-- Compressible gas in a box with reflecting walls, by CloverLeaf's scheme. README.md has more.
--
--   [mpirun -n 4] kpl examples/hydro/main.lua PARAMETER_FILE [name=value ...]

local folder = arg[0]:match "^(.-)[^/]*$"
package.path = folder .. "?.lua;" .. folder .. "../lib/?.lua;" .. package.path

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local digest = require "digest"
local output = require "output"
local parameters = require "parameters"
local scheme = require "scheme"
local solver = require "solver"
local sod_error = require "sod"

local run = parameters.read(arg, require "settings")
if math.min(run.end_time, run.end_step) == math.huge then error(arg[1] .. ": give end_time or end_step", 0) end

local function say(format, ...)
  if mpi.rank() == 0 then print(format:format(...)) end
end

-- The grid is of nodes, so it has one more than the cells. Its last cells lie beyond the walls, and mirror the gas.
local grid = mpi.grid({ run.cells[1] + 1, run.cells[2] + 1 }, { halo = scheme.halo })
local gas = scheme.new_gas(run, function(label) return grid:view(label, "double") end)

local function fill(region)
  kpl.parallel_for("fill", grid:range(), { gas.now, gas, r = region }, [[
    double x = (i + 0.5) * dx, y = (j + 0.5) * dy;
    if (x >= r[0] && x < r[1] && y >= r[2] && y < r[3]) density(i, j) = r[4], energy(i, j) = r[5];
  ]])
end
fill { 0, math.huge, 0, math.huge, run.gas[1], run.gas[2] }
for _, region in ipairs(run.region) do fill(region) end
local first_mass = output.totals(grid, gas).mass

local checkpoint = run.name .. ".h5"
local step = run.save_every > 0 and output.load_checkpoint(checkpoint, run, grid, gas) or 0
local first_step, time = step, gas.time:get()
say("%d x %d cells from step %d, on %s with %d rank%s", run.cells[1], run.cells[2], step, kpl.space():name(), mpi.size(),
  mpi.size() > 1 and "s" or "")

local function report()
  local totals = output.totals(grid, gas)
  say("step %6d  time %-9.6g  mass %.12g  energy %.9g  kinetic energy %.15g", step, time, totals.mass,
    totals.internal + totals.kinetic, totals.kinetic)
  assert(math.abs(totals.mass / first_mass - 1) < 1e-11 and totals.kinetic < math.huge, "the run has gone wrong")
  return totals
end

local function is_over() return step >= run.end_step or time >= run.end_time end

--- To read the time is to wait for the device. So steps go in batches, each of which is sure not to pass the end.
local function next_batch()
  local to_save = run.save_every > 0 and run.save_every - step % run.save_every or math.huge
  return math.min(math.max(math.floor((run.end_time - time) / run.most_dt), 1), run.end_step - step, to_save, 10)
end

local take_step, best_seconds = solver(grid, gas), math.huge
local progress, shown = mpi.rank() == 0 and kpl.progress(100, run.name), 0
while not is_over() do
  local count, start = next_batch(), kpl.time()
  for n = 1, count do take_step(step + n) end
  step, time = step + count, gas.time:get()
  best_seconds = math.min(best_seconds, (kpl.time() - start) / count)
  assert(is_over() or gas.dt:get() > 1e-12 * time, "the step has shrunk to nothing")

  local done = math.floor(100 * math.max(step / run.end_step, time / run.end_time))
  if progress then progress:step(done - shown) end
  shown = done
  if run.save_every > 0 and (step % run.save_every == 0 or is_over()) then
    if not is_over() then report() end
    output.save_frame(("%s-%06d.vti"):format(run.name, step), grid, gas)
    output.save_checkpoint(checkpoint, run, grid, gas, step)
  end
end
if progress then progress:close() end

local kinetic = report().kinetic
if step > first_step then say("a step takes %.4g ms, in the best batch", 1000 * best_seconds) end
say("digest %s", digest(grid, gas.state))
if run.save_every > 0 then output.save_picture(run.name .. ".png", grid, gas) end

if run.kinetic_energy > 0 then
  local difference = math.abs(kinetic / run.kinetic_energy - 1)
  say("the kinetic energy differs from the expected one by %.1e of it", difference)
  assert(difference < 1e-9, "the kinetic energy is wrong")
end
if run.sod_error > 0 then
  local mean = sod_error(run, grid, gas)
  say("the density differs from the exact solution by %.2e on average", mean)
  assert(mean < run.sod_error, "the shock tube is wrong")
end
