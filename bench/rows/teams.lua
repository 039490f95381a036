-- kpl on reductions inside a team: one team for each row of a matrix.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local columns = problem.sum_columns

local function team_reduce(size)
  local rows = math.floor(size.n / columns)
  local a, sums = problem.waves("a", { rows, columns }), kpl.view("sums", "double", rows)
  local seconds = timing.median(function()
    kpl.parallel_for("team reduce", kpl.team(rows), { a = a, sums = sums, plus = kpl.sum "double" }, [[
      KPL_TEAM_REDUCE(sum, plus, j, 0, kpl_extent(a, 1)) { sum += a(league_rank, j); }
      KPL_SINGLE { sums(league_rank) = sum; }
    ]])
  end)
  return seconds, problem.check_items(sums, ("wave_sum((i + 1) * %d) - wave_sum(i * %d)"):format(columns, columns))
end

local function team_matvec(size)
  local rows = math.floor(size.n / columns)
  local a, x = problem.waves("a", { rows, columns }), problem.waves("x", columns, problem.shift)
  local y = kpl.view("y", "double", rows)
  local seconds = timing.median(function()
    kpl.parallel_for("team matvec", kpl.team(rows), { a = a, x = x, y = y, plus = kpl.sum "double" }, [[
      KPL_TEAM_REDUCE(dot, plus, j, 0, kpl_size(x)) { dot += a(league_rank, j) * x(j); }
      KPL_SINGLE { y(league_rank) = dot; }
    ]])
  end)
  local expected = ("wave_dot(%d, i * %d, 1, shift, 1)"):format(columns, columns)
  return seconds, problem.formulas("basics"):check_close(y, expected, 7)
end

---@type Row[]
return {
  { name = "team_reduce", run = team_reduce, bytes = function(size) return 8 * size.n end },
  { name = "team_matvec", run = team_matvec, bytes = function(size) return 8 * size.n end },
}
