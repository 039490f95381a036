-- What tools cost. The peer is kpl itself without the tool, and the two take turns, so that drift cancels.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

--- The times of `work` with the tool that `start` turns on, and without it. `start` returns its undoing.
local function in_turns(work, start) return timing.medians(work, work, start) end

--- Tiny launches while tools are in use but nobody listens to kernels, against no tools at all.
local function no_listener()
  local x, batch, launches = problem.filled(kpl.view("x", "double", 64)), 500, 0
  local with, without = in_turns(function()
    for _ = 1, batch do kpl.parallel_for("launch", 64, { x = x }, [[ x(i) += 1; ]]) end
    launches = launches + batch
  end, function()
    local listener = kpl.tools.listen(error, { "marks" })
    return function() listener:close() end
  end)
  kpl.parallel_for("undo", 64, { x = x, launches = launches }, [[ x(i) -= launches; ]])
  return with / batch, problem.check_items(x, "wave(i)"), { name = "kpl, no tools", seconds = without / batch }
end

--- A step of examples/heat.lua, on 128³ cells, under a profile.
local function heat(size, setting)
  local side, batch = math.min(size.cube, 128), kpl.space():is_gpu() and 500 or 4
  local bounds = { { -1, side }, { -1, side }, { -1, side } }
  local u, to = kpl.offset_view("u", "double", bounds), kpl.offset_view("to", "double", bounds)
  local cells = kpl.mdrange({ 0, 0, 0 }, { side, side, side })
  kpl.deep_copy(u, 1)
  local with, without = in_turns(function()
    for _ = 1, batch do
      kpl.parallel_for("step", cells, { to = to, u = u, rate = 1 / 8 }, [[
        double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                        u(i, j, k - 1) + u(i, j, k + 1);
        to(i, j, k) = u(i, j, k) + rate * (around - 6 * u(i, j, k));
      ]])
    end
  end, function()
    kpl.configure { profile = setting }
    return function() kpl.configure { profile = false } end
  end)
  local total = kpl.parallel_reduce("total", cells, { u = to }, [[ acc += u(i, j, k); ]])
  return with / batch, problem.check_value(total, side ^ 3), { name = "kpl, no profile", seconds = without / batch }
end

---@type Row[]
return {
  { name = "no_listener", run = no_listener },
  { name = "heat_profile", run = function(size) return heat(size, true) end },
  { name = "heat_trace", run = function(size) return heat(size, "/dev/null") end },
}
