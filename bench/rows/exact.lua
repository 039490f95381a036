-- kpl on exact sums and on scatters with `max`. The peers do the plain, rounded work.

local kpl = require "kpl"
local problem = require "lib.problem"
local scatters = require "lib.scatters"
local timing = require "lib.timing"

local cells = 2097152

local function exact_dot(spread)
  return function(size)
    local formulas, n, half = problem.formulas "exact", size.n, math.floor(size.n / 2)
    local x = formulas:filled(kpl.view("x", "double", n), ("left_factor(i, %d)"):format(half))
    local y = formulas:filled(kpl.view("y", "double", n), ("right_factor(i, %d, %d)"):format(half, spread))
    local dot
    local seconds = timing.median(function()
      dot = kpl.parallel_reduce("exact dot", n, { x = x, y = y }, [[ acc += x(i) * y(i); ]], kpl.exact_sum "double")
    end)
    return seconds, problem.check_value(dot, formulas:total(1, {}, ("true_dot(%d, %d)"):format(half, spread)))
  end
end

local function scatter_exact(size)
  local formulas, n, half = problem.formulas "exact", size.items, math.floor(size.items / 2)
  local sums = kpl.view("sums", "double", cells)
  local args = {
    cell = formulas:filled(kpl.view("cell", "int32", n), ("place_of(i %% %d, %d)"):format(half, cells)),
    x = formulas:filled(kpl.view("x", "double", n), ("deposit(i, %d)"):format(half)),
    sums = kpl.scatter(sums, { max = 1000 }),
  }
  local seconds = timing.median(function() kpl.parallel_for("exact scatter", n, args, [[ sums(cell(i)) += x(i); ]]) end,
    function() kpl.deep_copy(sums, 0) end)
  assert(problem.total(cells, { sums = sums }, "sums(i) != rint(sums(i))") == 0, "some sums are not exact")
  return seconds, scatters.check(sums, half, "2 * wave(i)")
end

local function dot_bytes(size) return 16 * size.n end

---@type Row[]
return {
  { name = "exact_dot", run = exact_dot(0), bytes = dot_bytes },
  { name = "exact_dot_wide", run = exact_dot(300), bytes = dot_bytes },
  { name = "scatter_exact", run = scatter_exact },
}
