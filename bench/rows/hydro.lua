-- kpl on fragments of a fluid code: an equation of state over ten views, and a step of twenty small kernels.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local formulas = problem.formulas "hydro"

local function cells_of(size) return math.floor(size.side ^ 2 / 4) end

local function eos(size)
  local n = cells_of(size)
  local conserved = formulas:filled(kpl.view("conserved", "double", { 5, n }), "ripple(i)")
  local primitives = kpl.view("primitives", "double", { 5, n })
  local args = {
    problem.name_parts(conserved, { "rho", "mx", "my", "mz", "energy" }),
    problem.name_parts(primitives, { "u", "v", "w", "p", "sound" }),
    gamma = 1.4,
    least = 1e-3,
  }
  local seconds = timing.median(function()
    kpl.parallel_for("eos", n, args, [[
      double inverse = 1 / rho(i);
      u(i) = mx(i) * inverse;
      v(i) = my(i) * inverse;
      w(i) = mz(i) * inverse;
      double kinetic = 0.5 * (mx(i) * u(i) + my(i) * v(i) + mz(i) * w(i));
      p(i) = (gamma - 1) * (energy(i) - kinetic);
      if (p(i) < least) p(i) = least;
      sound(i) = sqrt(gamma * p(i) * inverse);
    ]])
  end)
  return seconds, formulas:check_close(primitives, ("primitive(i, %d)"):format(n))
end

local side, fields, steps = 258, 5, 25 -- As in problems/hydro.h and peers/rows/hydro.hpp.

--- Diffuses each field, in four kernels. `prepare(step)` returns what is timed: a function that takes a step.
local function time_steps(prepare)
  local old, new = problem.waves("old", { fields, side, side }), kpl.view("new", "double", { fields, side, side })
  local work = problem.name_parts(kpl.view("work", "double", { 3, side, side }), { "fx", "fy", "change" })
  local states = {}
  for field = 0, fields - 1 do
    states[field + 1] = { u = old:sub(field, kpl.ALL, kpl.ALL), out = new:sub(field, kpl.ALL, kpl.ALL) }
  end
  local faces, cells = kpl.mdrange({ 0, 0 }, { side - 1, side - 1 }), kpl.mdrange({ 1, 1 }, { side - 1, side - 1 })
  local step = prepare(function()
    for _, state in ipairs(states) do
      kpl.parallel_for("x flux", faces, { state, work }, [[ fx(i, j) = u(i + 1, j) - u(i, j); ]])
      kpl.parallel_for("y flux", faces, { state, work }, [[ fy(i, j) = u(i, j + 1) - u(i, j); ]])
      kpl.parallel_for("change", cells, work, [[ change(i, j) = fx(i, j) - fx(i - 1, j) + fy(i, j) - fy(i, j - 1); ]])
      kpl.parallel_for("advance", cells, { state, work, dt = 0.125 }, [[ out(i, j) = u(i, j) + dt * change(i, j); ]])
    end
  end)
  local seconds = timing.median(function()
    for _ = 1, steps do step() end
  end)
  return seconds / steps, formulas:check_close(new, "diffused(i)")
end

local function step_launched()
  return time_steps(function(step) return step end)
end

local function step_graph()
  return time_steps(function(step)
    local recorded = kpl.graph(step, { optimize = false })
    return function() recorded:launch() end
  end)
end

---@type Row[]
return {
  { name = "eos", run = eos, bytes = function(size) return 80 * cells_of(size) end, tolerance = 1e-9 },
  { name = "step_launched", run = step_launched },
  { name = "step_graph", run = step_graph },
}
