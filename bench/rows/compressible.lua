-- kpl on the step of examples/hydro, whose kernels it takes from there. Each row also times the same graph with
-- `optimize = false`, as a peer.

local kpl = require "kpl"
local graphs = require "lib.graphs"
local scheme = require "examples.hydro.scheme"
local timing = require "lib.timing"

--- CloverLeaf's benchmark on n by n cells: dense, hot gas in one corner of a box.
local function time_steps(n, replays, turns)
  local run = {
    cells = { n, n }, size = { 10, 10 }, gamma = 1.4, first_dt = 0.04, most_dt = 0.04, end_time = math.huge,
  }
  local bounds = { -scheme.halo, n + 1 + scheme.halo }
  local gas = scheme.new_gas(run, function(label) return kpl.offset_view(label, "double", { bounds, bounds }) end)
  local nodes, cells = kpl.mdrange({ 0, 0 }, { n + 1, n + 1 }), kpl.mdrange({ 0, 0 }, { n, n })
  local args, rates = { gas.now, gas }, kpl.view("rates", "double", 1)

  local function start()
    gas.dt:set(run.first_dt)
    kpl.parallel_for("start", nodes, args, [[
      bool is_dense = (i + 0.5) * dx < 5 && (j + 0.5) * dy < 2;
      density(i, j) = is_dense ? 1 : 0.2, energy(i, j) = is_dense ? 2.5 : 1;
      u(i, j) = v(i, j) = 0;
    ]])
  end
  local function two_steps()
    for _, is_odd in ipairs { true, false } do
      scheme.reflect(gas, nodes)
      scheme.assess(gas, nodes, rates:sub(0))
      scheme.choose_dt(gas, rates)
      scheme.advance(gas, nodes, is_odd)
    end
  end
  local function check()
    local mass = kpl.parallel_reduce("mass", cells, args, [[ acc += density(i, j) * volume; ]])
    local is_right = math.abs(mass - 28) < 1e-7
    if not is_right then error(("the mass is %.9f, not 28"):format(mass), 0) end
    return kpl.parallel_reduce("motion", cells, args, [[
      acc += density(i, j) * (u(i, j) * u(i, j) + v(i, j) * v(i, j));
    ]])
  end
  start()
  return graphs.time {
    step = two_steps, discard = gas.temporaries, replays = replays, steps = 2 * replays, start = start, check = check,
    turns = turns,
  }
end

--- 3840 at the full size, as in peers/rows/compressible.hpp.
local function side_for(size) return math.floor(size.cube / 2) * 15 end

---@type Row[]
return {
  { name = "hydro_step", run = function(size) return time_steps(side_for(size), 2) end, tolerance = 1e-8 },
  { name = "hydro_small", run = function() return time_steps(240, 20, timing.most_turns) end, tolerance = 1e-8 },
}
