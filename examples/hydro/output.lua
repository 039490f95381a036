-- What a run reports and saves: its totals, its checkpoint, and files for ParaView.

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local checkpoint = require "checkpoint"
local digest = require "digest"
local scheme = require "scheme"

local output = {}

--- Between steps the halos are out of date.
local function fill_halos(grid, gas)
  scheme.reflect(gas, grid:range())
  grid:exchange(gas.state)
end

--- The `mass`, and the `internal` and `kinetic` energies. They have the same bits on any number of ranks.
function output.totals(grid, gas)
  fill_halos(grid, gas)
  local exact = kpl.exact_sum "double"
  return mpi.parallel_reduce("totals", grid:range(), { gas.now, gas }, [[
    if (i == nx || j == ny) return;
    double mass = density(i, j) * volume, squares = 0;
    for (int x = i; x <= i + 1; x++)
      for (int y = j; y <= j + 1; y++) squares += u(x, y) * u(x, y) + v(x, y) * v(x, y);
    acc.mass += mass;
    acc.internal += mass * energy(i, j);
    acc.kinetic += 0.125 * mass * squares;
  ]], kpl.combine { mass = exact, internal = exact, kinetic = exact })
end

--- Writes the gas at the nodes, where the density and the energy are means of the four cells around.
function output.save_frame(path, grid, gas)
  fill_halos(grid, gas)
  local mean = gas.moved -- which is free between steps
  kpl.parallel_for("to nodes", grid:range(), { gas.now, mean = mean }, [[
    mean.density(i, j) = 0.25 * (density(i - 1, j - 1) + density(i, j - 1) + density(i - 1, j) + density(i, j));
    mean.energy(i, j) = 0.25 * (energy(i - 1, j - 1) + energy(i, j - 1) + energy(i - 1, j) + energy(i, j));
  ]])
  local fields = { density = mean.density, energy = mean.energy, u = gas.now.u, v = gas.now.v }
  grid:save_vtk(path, { point = fields, spacing = { gas.dx, gas.dy } })
end

--- Draws the density, with x to the right and y down.
function output.save_picture(path, grid, gas)
  local density = grid:gather(gas.now.density)
  if not density then return end
  kpl.io.save_png(path, density:sub({ 0, gas.cells[1] }, { 0, gas.cells[2] }):transpose())
  density:free()
end

-- ---- Checkpoints ----

local FIXED = { "cells", "size", "gamma", "gas", "region" }

function output.save_checkpoint(run, grid, gas, step)
  local entries = { step = step, digest = digest(grid, gas.state), time = gas.time:get(), dt = gas.dt:get() }
  for _, view in ipairs(gas.state) do entries[view:label()] = view end
  checkpoint.save(run, grid, FIXED, entries)
end

--- Returns the step that it was saved at, or nil if there is none.
function output.load_checkpoint(run, grid, gas)
  return checkpoint.resume(run, grid, FIXED, function(path)
    for _, view in ipairs(gas.state) do grid:load_hdf5(path, view:label(), { into = view }) end
    gas.time:set(grid:load_hdf5(path, "time"))
    gas.dt:set(grid:load_hdf5(path, "dt"))
    return digest(grid, gas.state)
  end)
end

return output
