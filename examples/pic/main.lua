-- Two beams of electrons run through each other, and break up into vortices in phase space. README.md has the method.
--
--   mpirun -n 4 kpl examples/pic/main.lua examples/pic/two_stream.in [name=value ...]

local here = arg[0]:match "^.*/" or "./"
package.path = here .. "?.lua;" .. here .. "../lib/?.lua;" .. package.path

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local digest = require "digest"
local Field, Particles = require "field", require "particles"
local growth, output = require "growth", require "output"

local setup = require "setup"(arg)
local grid = mpi.grid(setup.cells, { halo = Field.HALO, periodic = { true, true } })
local field, particles = Field.new(grid, setup), Particles.new(grid, setup)
local amplitudes = {} -- of the seeded wave, at each step so far

local function say(format, ...)
  if mpi.rank() > 0 then return end
  print(format:format(...))
  io.stdout:flush()
end

local function advance(step)
  particles:push(field)
  if (step - 1) % setup.sort_every == 0 then particles:sort() end
  particles:deposit(field)
  field:solve()
  amplitudes[step] = field:wave_amplitude()
end

if setup.restart == "none" then
  particles:start()
  particles:deposit(field)
  field:solve()
else
  amplitudes = output.restore(setup, grid, field, particles)
end
local first = #amplitudes + 1
say("%d particles on %d x %d cells, from step %d; %d rank(s) on %s", setup.particles, setup.cells[1], setup.cells[2],
  first - 1, mpi.size(), kpl.space():name())
if setup.report_every > 0 then say "    step     time         wave   field energy   total energy" end

local seconds = 0 -- without output, and without the first step, which compiles the kernels
for step = first, setup.steps do
  local function is_due(every) return every > 0 and (step % every == 0 or step == setup.steps) end
  local started = kpl.time()
  advance(step)
  kpl.fence()
  if step > first then seconds = seconds + kpl.time() - started end

  if is_due(setup.report_every) then
    local electric, kinetic = field:energy(), particles:energy(field)
    say("%8d %8.2f %12.4e %14.6e %14.8f", step, step * setup.dt, amplitudes[step], electric, electric + kinetic)
  end
  if is_due(setup.vtk_every) then output.for_paraview(setup, grid, field, particles, step) end
  if is_due(setup.picture_every) then output.phase_space(setup, particles, step) end
  if is_due(setup.checkpoint_every) then output.checkpoint(setup, grid, field, particles, amplitudes) end
end

if setup.steps > first then
  local each = mpi.allreduce(seconds, kpl.max "double") / (setup.steps - first)
  say("%.3f ms a step, or %.2f ns a particle", each * 1e3, each * 1e9 / setup.particles)
end
say("digest %s", digest(grid, { field.phi }, { particles.all:field "x", particles.all:field "v" }))

assert(particles:count() == setup.particles, "particles have been lost")
local verdict, is_wrong = growth.judge(setup, amplitudes)
say("%s", verdict)
if is_wrong and mpi.rank() == 0 then error("the run does not agree with theory", 0) end
