-- The files of a run: checkpoints, files for ParaView, and pictures.

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local checkpoint = require "checkpoint"
local digest = require "digest"
local schedule = require "schedule"

local output = {}

local FIXED = { "cells", "length", "per_cell", "drift", "spread", "ripple", "seed", "dt" }

function output.digest(grid, field, particles)
  return digest(grid, { field.phi }, { particles.all:field "x", particles.all:field "v" })
end

local function checkpoint_digest(grid, field, particles, amplitudes)
  local sum = 0
  for _, amplitude in ipairs(amplitudes) do sum = sum + amplitude end
  return ("%s %.17g"):format(output.digest(grid, field, particles), sum)
end

---@param amplitudes number[] one for each step so far
function output.save_checkpoint(setup, grid, field, particles, amplitudes)
  checkpoint.save(setup, grid, FIXED, {
    step = #amplitudes, digest = checkpoint_digest(grid, field, particles, amplitudes),
    phi = field.phi, particles = { rows = particles.all }, amplitudes = kpl.from_table("double", amplitudes),
  })
end

---@return number[]? amplitudes nil if there is no checkpoint
function output.load_checkpoint(setup, grid, field, particles)
  local amplitudes
  local step = checkpoint.resume(setup, grid, FIXED, function(path)
    grid:load_hdf5(path, "phi", { into = field.phi })
    particles.all = grid:load_hdf5(path, "particles", { rows = true })
    amplitudes = grid:load_hdf5(path, "amplitudes"):to_table()
    return checkpoint_digest(grid, field, particles, amplitudes)
  end)
  if not step then return nil end
  grid:exchange(field.phi)
  field:take_gradient()
  particles:send_home()
  return amplitudes
end

function output.save_frame(setup, grid, field, particles, step)
  grid:save_vtk(schedule.path(setup, step, ".vti"),
    { point = { charge = field.rho, potential = field.phi, field = field.e }, spacing = setup.h })
  local positions = (particles.all:field "x" * setup.h):eval()
  grid:save_vtk(schedule.path(setup, step, ".vtp"),
    { points = positions, point = { velocity = particles.all:field "v" } })
  positions:free()
end

--- Draws how many particles have each position along the beams, and each velocity along them, within 2.5 drifts.
function output.save_picture(setup, particles, step)
  local counts = kpl.view("phase space", "int64", { 256, 256 })
  kpl.parallel_for("phase space", #particles.all, { setup, all = particles.all, counts = kpl.scatter(counts) }, [[
    const double row = (0.5 - all(i).v[0] / (5 * drift)) * 256, column = all(i).x[0] / nx * 256;
    if (row >= 0 && row < 256 && column < 256) counts((int)row, (int)column) += 1;
  ]])
  mpi.allreduce(counts)
  if mpi.rank() > 0 then return end
  kpl.io.save_png(schedule.path(setup, step, ".png"), kpl.expr("log1p((double)n)", { n = counts }):eval())
end

return output
