-- The files of a run: checkpoints, files for ParaView, and pictures.

local kpl = require "kpl"
local mpi = require "kpl.mpi"

local output = {}

-- A checkpoint means nothing under other values of these.
local FIXED = { "nx", "ny", "length", "per_cell", "drift", "ripple", "dt" }

local function path_for(setup, step, ending) return ("%s-%06d%s"):format(setup.output, step, ending) end

--- One file has it all, and takes the last one's place only when it is whole.
function output.checkpoint(setup, grid, field, particles, amplitudes)
  local entries = { phi = field.phi, particles = { rows = particles.all } }
  entries.amplitudes = kpl.from_table("double", amplitudes)
  for _, name in ipairs(FIXED) do entries[name] = setup[name] end
  grid:save_hdf5(setup.output .. ".h5", entries)
end

---@return number[] amplitudes one for each step that the checkpoint had taken
function output.restore(setup, grid, field, particles)
  local path = setup.restart
  for _, name in ipairs(FIXED) do
    local saved = grid:load_hdf5(path, name)
    if saved ~= setup[name] then error(("%s has %s = %s, and not %s"):format(path, name, saved, setup[name]), 0) end
  end
  grid:exchange(grid:load_hdf5(path, "phi", { into = field.phi }))
  field:take_gradient()
  particles:adopt(grid:load_hdf5(path, "particles", { rows = true }))
  return grid:load_hdf5(path, "amplitudes"):to_table()
end

function output.for_paraview(setup, grid, field, particles, step)
  grid:save_vtk(path_for(setup, step, ".vti"),
    { point = { charge = field.rho, potential = field.phi, field = field.e }, spacing = setup.h })
  local positions = (particles.all:field "x" * setup.h):eval()
  grid:save_vtk(path_for(setup, step, ".vtp"), { points = positions, point = { velocity = particles.all:field "v" } })
  positions:free()
end

--- Draws how many particles have each position along the beams, and each velocity along them, within 2.5 drifts.
function output.phase_space(setup, particles, step)
  local counts = kpl.view("phase space", "int64", { 256, 256 })
  kpl.parallel_for("phase space", #particles.all, { setup, all = particles.all, counts = kpl.scatter(counts) }, [[
    const double row = (0.5 - all(i).v[0] / (5 * drift)) * 256, column = all(i).x[0] / nx * 256;
    if (row >= 0 && row < 256 && column < 256) counts((int)row, (int)column) += 1;
  ]])
  mpi.allreduce(counts)
  if mpi.rank() > 0 then return end
  kpl.io.save_png(path_for(setup, step, ".png"), kpl.expr("log1p((double)n)", { n = counts }):eval())
end

return output
