-- kpl on the scan, random and team rows.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local function scan(type, n)
  local x, y = problem.filled(kpl.view("x", type, n)), kpl.view("y", type, n)
  local seconds = timing.median(function()
    kpl.parallel_scan("scan", n, { x = x, y = y }, [[ acc += x(i); if (final) y(i) = acc; ]], kpl.sum(type))
  end)
  return seconds, problem.check_items(y, "wave_sum(i + 1)")
end

local function fill_random(size)
  local x, pool = kpl.view("x", "double", size.n), kpl.random_pool(42)
  local seconds = timing.median(function() kpl.fill_random(x, pool) end)
  assert(problem.total(size.n, { x = x }, "!(x(i) >= 0 && x(i) < 1)") == 0, "some items are outside [0, 1)")
  -- The mean of x + x^2 is 5/6, with a deviation of 0.6 / sqrt(n).
  local mean = problem.total(size.n, { x = x }, "x(i) + x(i) * x(i)") / size.n
  assert(math.abs(mean - 5 / 6) < 4 / math.sqrt(size.n), "the items are not uniform")
  return seconds, mean
end

local function team_sum(size)
  local columns = problem.sum_columns
  local rows = math.floor(size.n / columns)
  local a, sums = problem.filled(kpl.view("a", "double", { rows, columns })), kpl.view("sums", "double", rows)
  local seconds = timing.median(function()
    kpl.parallel_for("team sum", kpl.team(rows), { a = a, sums = sums }, [[
      double mine = 0;
      KPL_TEAM_FOR(j, 0, kpl_extent(a, 1)) { mine += a(league_rank, j); }
      double sum = kpl_team_sum(mine);
      KPL_SINGLE { sums(league_rank) = sum; }
    ]])
  end)
  return seconds, problem.check_items(sums, ("wave_sum((i + 1) * %d) - wave_sum(i * %d)"):format(columns, columns))
end

local function team_count(size)
  local columns = problem.count_columns
  local rows = math.floor(size.n / columns)
  local a, counts = problem.filled(kpl.view("a", "int32", { rows, columns })), kpl.view("counts", "int64", rows)
  local seconds = timing.median(function()
    kpl.parallel_for("team count", kpl.team(rows), { a = a, counts = counts, wanted = kpl.int32(problem.wanted) }, [[
      auto row = kpl_slice(a, league_rank, KPL_ALL);
      int64_t found = kpl_team_count(row, wanted);
      KPL_SINGLE { counts(league_rank) = found; }
    ]])
  end)
  local expected = ("wave_count((i + 1) * %d) - wave_count(i * %d)"):format(columns, columns)
  return seconds, problem.check_items(counts, expected)
end

---@type Row[]
return {
  {
    name = "scan_i32",
    run = function(size) return scan("int32", size.n) end,
    bytes = function(size) return 8 * size.n end,
  },
  {
    name = "scan_f64",
    run = function(size) return scan("double", size.n) end,
    bytes = function(size) return 16 * size.n end,
  },
  { name = "fill_random", run = fill_random, bytes = function(size) return 8 * size.n end, tolerance = 0.005 },
  { name = "team_sum", run = team_sum, bytes = function(size) return 8 * size.n end },
  { name = "team_count", run = team_count, bytes = function(size) return 4 * size.n end },
}
