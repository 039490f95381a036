-- kpl's fixed costs: a launch, a kernel in a graph, a tiny reduction, and the first launch of a new kernel.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local tiny = 64
local batch = 500 -- Calls in one sample, since one call is too short to time.

--- `prepare(launch_all)` returns what is timed: a function that launches a batch in some way.
local function time_launches(prepare)
  local x = problem.filled(kpl.view("x", "double", tiny))
  local launches = 0
  local launch_all = prepare(function()
    for _ = 1, batch do kpl.parallel_for("launch", tiny, { x = x }, [[ x(i) += 1; ]]) end
  end)
  local seconds = timing.median(function()
    launch_all()
    launches = launches + batch
  end)
  kpl.parallel_for("undo", tiny, { x = x, launches = launches }, [[ x(i) -= launches; ]])
  return seconds / batch, problem.check_items(x, "wave(i)")
end

local function launch()
  return time_launches(function(launch_all) return launch_all end)
end

--- A launch with a more usual table of arguments, which is made anew in each call.
local function launch_axpy()
  local x, y = problem.filled(kpl.view("x", "double", tiny)), kpl.view("y", "double", tiny)
  local launches = 0
  local seconds = timing.median(function()
    for _ = 1, batch do kpl.parallel_for(tiny, { a = 2, x = x, y = y }, [[ y(i) += a * x(i); ]]) end
    launches = launches + batch
  end)
  kpl.parallel_for("undo", tiny, { y = y, launches = launches }, [[ y(i) /= 2 * launches; ]])
  return seconds / batch, problem.check_items(y, "wave(i)")
end

local function graph()
  return time_launches(function(launch_all)
    local recorded = kpl.graph(launch_all, { optimize = false })
    return function() recorded:launch() end
  end)
end

local function tiny_reduce()
  local x = problem.filled(kpl.view("x", "double", tiny))
  local result
  local seconds = timing.median(function()
    for _ = 1, batch do result = kpl.parallel_reduce("tiny", tiny, { x = x }, [[ acc += x(i); ]]) end
  end)
  return seconds / batch, problem.check_value(result, problem.periodic_sum(tiny, problem.wave))
end

local function first_launch()
  local x, y = problem.filled(kpl.view("x", "double", tiny)), kpl.view("y", "double", tiny)
  -- No earlier run has had this constant, so no cache holds the body.
  local constant = os.time() * 1e6
  local seconds = timing.median(function()
    constant = constant + 1
    kpl.parallel_for("new", tiny, { x = x, y = y }, ("y(i) = x(i) + %.1f;"):format(constant))
  end)
  kpl.parallel_for("undo", tiny, { y = y, added = constant }, [[ y(i) -= added; ]])
  return seconds, problem.check_items(y, "wave(i)")
end

---@type Row[]
return {
  { name = "launch", run = launch },
  { name = "launch_axpy", run = launch_axpy },
  { name = "graph", run = graph },
  { name = "tiny_reduce", run = tiny_reduce },
  { name = "first_launch", run = first_launch },
}
