-- The parameters of a run, and what follows from them. two_stream.in says what each means.

local parameters = require "parameters"

local rules = {
  { "cells", count = 2, whole = true, least = 4, most = 32768 },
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
  { "steps", whole = true, least = 0 },
  { "tolerance", least = 1e-16, most = 0.1, default = 1e-4 },
  { "sort_every", whole = true, least = 1, default = 20 },
  { "report_every", whole = true, least = 0, default = 50 },
  { "vtk_every", whole = true, least = 0, default = 0 },
  { "picture_every", whole = true, least = 0, default = 0 },
  { "checkpoint_every", whole = true, least = 0, default = 0 },
  { "output", text = true, default = "pic" },
  { "restart", text = true, default = "none" },
}

return function(words)
  local setup = parameters.read(words, rules)
  setup.nx, setup.ny = setup.cells[1], setup.cells[2]
  setup.h = setup.length / setup.nx -- the side of a cell
  setup.particles = setup.nx * setup.ny * setup.per_cell
  setup.whole_share = 2 ^ 36 -- of one particle, in the units of the deposit. A cell can hold 2^27 particles
  return setup
end
