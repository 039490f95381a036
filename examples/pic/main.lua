-- Two beams of electrons run through each other, and break up into vortices in phase space. README.md has the method.
--
--   [mpirun -n 4] kpl examples/pic/main.lua PARAMETER_FILE [name=value ...]

local folder = arg[0]:match "^(.-)[^/]*$"
package.path = folder .. "?.lua;" .. folder .. "../lib/?.lua;" .. package.path

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local Field, Particles = require "field", require "particles"
local growth = require "growth"
local job = require "job"
local output = require "output"
local schedule = require "schedule"

local setup = job.attempt(require "settings", arg)
local grid, say = setup.grid, job.say
schedule.check_folder(setup)

local field, particles = Field.new(grid, setup), Particles.new(grid, setup)
local amplitudes = output.load_checkpoint(setup, grid, field, particles) -- of the seeded wave, at each step so far
if not amplitudes then
  amplitudes = {}
  particles:start()
  particles:deposit(field)
  field:solve()
end

local function advance(step)
  particles:push(field)
  if (step - 1) % setup.sort_every == 0 then particles:sort() end
  particles:deposit(field)
  field:solve()
  amplitudes[step] = field:wave_amplitude()
end

--- Stops a run that has gone wrong, before it can replace a good checkpoint.
local function checked_energies(step)
  local electric, kinetic = field:energy(), particles:energy(field)
  local is_sound = particles:count() == setup.particles and electric + kinetic < math.huge
  job.stop_for(not is_sound and ("step %d: particles have been lost, or the energy is not finite"):format(step))
  return { electric = electric, total = electric + kinetic }
end

local first = #amplitudes + 1
say("%d particles on %d x %d cells, from step %d; %d rank(s) on %s", setup.particles, setup.cells[1], setup.cells[2],
  first - 1, mpi.size(), kpl.space():name())
if setup.report_every > 0 then say "    step     time         wave   field energy   total energy" end

local seconds = 0 -- without output, and without the first step, which compiles the kernels
for step = first, setup.end_step do
  local started = kpl.time()
  advance(step)
  kpl.fence()
  if step > first then seconds = seconds + kpl.time() - started end

  local due = schedule.due(setup, step, step == setup.end_step)
  local energy = (due.report or due.checkpoint or step == setup.end_step) and checked_energies(step)
  if due.report then
    say("%8d %8.2f %12.4e %14.6e %14.8f", step, step * setup.dt, amplitudes[step], energy.electric, energy.total)
  end
  if due.vtk then output.save_frame(setup, grid, field, particles, step) end
  if due.picture then output.save_picture(setup, particles, step) end
  if due.checkpoint then output.save_checkpoint(setup, grid, field, particles, amplitudes) end
end

if setup.end_step > first then
  local each = mpi.allreduce(seconds, kpl.max "double") / (setup.end_step - first)
  say("%.3f ms a step, or %.2f ns a particle", each * 1e3, each * 1e9 / setup.particles)
end
say("digest %s", output.digest(grid, field, particles))

local verdict, is_wrong = growth.judge(setup, amplitudes)
say("%s", verdict)
job.stop_for(is_wrong and "the run does not agree with theory")
