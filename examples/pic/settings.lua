-- The parameters of a run, and what follows from them. two_stream.txt says what each means.

local mpi = require "kpl.mpi"
local Field = require "field"
local parameters = require "parameters"
local schedule = require "schedule"

local function new_grid(cells) return mpi.grid(cells, { halo = Field.HALO, periodic = { true, true } }) end

local function check_cells(cells)
  if pcall(new_grid, cells) then return nil end
  return ("there are too few cells for %d ranks: each needs %d along x and y"):format(mpi.size(), Field.HALO)
end

local rules = schedule.add_rules({
  { "cells", count = 2, whole = true, least = 4, most = 32768, check = check_cells },
  { "length", above = 0 },
  { "per_cell", whole = true, least = 2, most = 1e6, check = function(n)
    return n % 2 == 1 and "per_cell must be even, since there are two beams" or nil
  end },
  { "drift", above = 0 },
  { "spread", least = 0, default = 0 },
  { "ripple", above = 0, most = 0.1, default = 1e-4 },
  { "seed", whole = true, least = 0, default = 1 },
  { "dt", above = 0, check = function(dt)
    return dt >= 2 and "dt must be below 2, or the plasma's own oscillation grows without bound" or nil
  end },
  { "end_step", whole = true, least = 0 },
  { "tolerance", least = 1e-16, most = 0.1, default = 1e-4 },
  { "sort_every", whole = true, least = 1, default = 20 },
}, "pic")

--- Reads the script's `arg`.
return function(words)
  local setup = parameters.read(words, rules)
  setup.grid = new_grid(setup.cells)
  setup.nx, setup.ny = setup.cells[1], setup.cells[2]
  setup.h = setup.length / setup.nx -- the side of a cell
  setup.particles = setup.nx * setup.ny * setup.per_cell
  setup.whole_share = 2 ^ 36 -- of one particle, in the units of the deposit. A cell can hold 2^27 particles
  return setup
end
