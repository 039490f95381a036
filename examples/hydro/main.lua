-- Compressible gas in a box with reflecting walls, by CloverLeaf's scheme. README.md has more.
--
--   [mpirun -n 4] kpl examples/hydro/main.lua PARAMETER_FILE [name=value ...]

local folder = arg[0]:match "^(.-)[^/]*$"
package.path = folder .. "?.lua;" .. folder .. "../lib/?.lua;" .. package.path

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local digest = require "digest"
local job = require "job"
local output = require "output"
local schedule = require "schedule"
local scheme = require "scheme"
local solver = require "solver"
local sod_error = require "sod"

local run = job.attempt(require "settings", arg)
local grid, say = run.grid, job.say
schedule.check_folder(run)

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

local step = output.load_checkpoint(run, grid, gas) or 0
local first_step, time, dt = step, gas.time:get(), gas.dt:get()
job.stop_for(time > run.end_time and ("%s.h5 is at time %g, which is past end_time"):format(run.name, time))
say("%d x %d cells from step %d; %d rank(s) on %s", run.cells[1], run.cells[2], step, mpi.size(), kpl.space():name())

--- Stops a run that has gone wrong, before it can replace a good checkpoint.
local function checked_totals()
  local totals = output.totals(grid, gas)
  local is_sound = math.abs(totals.mass / first_mass - 1) < 1e-11 and totals.internal + totals.kinetic < math.huge
  job.stop_for(not is_sound and ("step %d: the mass has changed, or a total is not finite"):format(step))
  return totals
end

local function report(totals)
  say("step %6d  time %-9.6g  mass %.12g  energy %.9g  kinetic energy %.15g", step, time, totals.mass,
    totals.internal + totals.kinetic, totals.kinetic)
end

local function is_over() return step >= run.end_step or time >= run.end_time end

--- To read the time is to wait for the device. So steps go in batches, each of which is sure not to pass the end.
local function next_batch()
  local to_end = math.min(math.max(math.floor((run.end_time - time) / run.most_dt), 1), run.end_step - step)
  return math.min(to_end, schedule.steps_free(run, step), 10)
end

--- Stops a run whose step has stopped growing, and is too short ever to reach the end. All ranks have the same step.
local function check_dt()
  local before, horizon = dt, run.end_step < math.huge and time or run.end_time
  dt = gas.dt:get()
  if is_over() or dt > before or dt > 1e-12 * horizon then return end
  job.stop_for(("step %d: the time step is %g, so the run would never end"):format(step, dt))
end

checked_totals()
local take_step, best_seconds = solver(grid, gas), math.huge
while not is_over() do
  local count, start = next_batch(), kpl.time()
  for n = 1, count do take_step(step + n) end
  step, time = step + count, gas.time:get()
  best_seconds = math.min(best_seconds, (kpl.time() - start) / count)
  check_dt()

  local due = schedule.due(run, step, is_over())
  local totals = (due.report or due.checkpoint) and checked_totals()
  if due.report and not is_over() then report(totals) end
  if due.vtk then output.save_frame(schedule.path(run, step, ".vti"), grid, gas) end
  if due.picture then output.save_picture(schedule.path(run, step, ".png"), grid, gas) end
  if due.checkpoint then output.save_checkpoint(run, grid, gas, step) end
end

local totals = checked_totals()
report(totals)
if step > first_step then say("a step takes %.4g ms, in the best batch", 1000 * best_seconds) end
say("digest %s", digest(grid, gas.state))

if run.kinetic_energy > 0 then
  local difference = math.abs(totals.kinetic / run.kinetic_energy - 1)
  say("the kinetic energy differs from the expected one by %.1e of it", difference)
  job.stop_for(difference >= 1e-9 and "the kinetic energy is wrong")
end
if run.sod_error > 0 then
  local mean = sod_error(run, grid, gas)
  say("the density differs from the exact solution by %.2e on average", mean)
  local is_right = mean < run.sod_error
  job.stop_for(not is_right and "the shock tube is wrong")
end
