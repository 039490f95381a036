-- Runs the steps of scheme.lua as graphs, on this rank's block of the grid.

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local scheme = require "scheme"

local function is_empty(cells)
  for d = 0, 1 do
    local lo, hi = cells:bounds(d)
    if lo >= hi then return true end
  end
  return false
end

--- With no neighbours a step is one graph, and the host never waits for it.
local function step_alone(grid, gas)
  local block, rates, graphs = grid:range(), kpl.view("rates", "double", 1), {}
  for _, is_odd in ipairs { true, false } do
    graphs[is_odd] = kpl.graph(function()
      scheme.reflect(gas, block)
      scheme.assess(gas, block, rates:sub(0))
      scheme.choose_dt(gas, rates)
      scheme.advance(gas, block, is_odd)
    end, { discard = gas.temporaries })
  end
  return function(is_odd) graphs[is_odd]:launch() end
end

--- The interior is assessed while the halos travel. All ranks must then agree on the length of the step.
local function step_together(grid, gas)
  local block, interior, rates = grid:range(), grid:interior(), kpl.view("rates", "double", 5)
  local inner = kpl.graph(function()
    kpl.deep_copy(rates, 0)
    if not is_empty(interior) then scheme.assess(gas, interior, rates:sub(0)) end
  end)
  local outer = kpl.graph(function()
    for n, cells in ipairs(grid:rim()) do scheme.assess(gas, cells, rates:sub(n)) end
  end)
  local rest = {}
  for _, is_odd in ipairs { true, false } do
    rest[is_odd] = kpl.graph(function()
      scheme.choose_dt(gas, rates)
      scheme.advance(gas, block, is_odd)
    end, { discard = gas.temporaries })
  end
  return function(is_odd)
    scheme.reflect(gas, block)
    local halos = grid:start_exchange(gas.state)
    inner:launch()
    halos:wait()
    outer:launch()
    mpi.allreduce(rates, kpl.max "double")
    rest[is_odd]:launch()
  end
end

--- Returns a function that takes the step with that number, from 1.
return function(grid, gas)
  local step = (mpi.size() == 1 and step_alone or step_together)(grid, gas)
  return function(number) step(number % 2 == 1) end
end
