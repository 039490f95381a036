-- A sparse matrix in CSR form times a vector, by teams: a member takes a row, and its vector lanes share the entries.
--
--   kpl examples/spmv.lua [ROWS]

local kpl = require "kpl"

local rows = assert(tonumber(arg[1] or 5e5), "ROWS must be a number")
local pool = kpl.random_pool(7)

-- Rows have from 0 to 63 entries, and a scan of their lengths says where each begins.
local start = kpl.view("start", "int64", rows + 1)
local entries = kpl.parallel_scan("row lengths", rows, { start = start, rng = pool }, [[
  acc += kpl_rand_below(rng, 64);
  if (final) start(i + 1) = acc;
]], kpl.sum "int64", { total = true })

local column, value = kpl.view("column", "int32", entries), kpl.view("value", "double", entries)
local x, y = kpl.view("x", "double", rows), kpl.view("y", "double", rows)
kpl.fill_random(column, pool, 0, rows)
kpl.fill_random(value, pool)
kpl.fill_random(x, pool)

local rows_each = 64
local teams = kpl.team(math.ceil(rows / rows_each), kpl.AUTO, { vector_length = 16 })
local args = {
  start = start, column = column, value = value, x = x, y = y, rows_each = kpl.int64(rows_each), plus = kpl.sum(),
}

local function multiply()
  kpl.parallel_for("spmv", teams, args, [[
    int64_t first = league_rank * rows_each;
    KPL_TEAM_FOR(row, first, kpl_min(first + rows_each, kpl_extent(y, 0))) {
      KPL_VECTOR_REDUCE(sum, plus, e, start(row), start(row + 1)) { sum += value(e) * x(column(e)); }
      KPL_MEMBER_SINGLE { y(row) = sum; }
    }
  ]])
  kpl.fence()
end

multiply() -- compiles the kernel before the clock starts
local began = kpl.time()
multiply()
local seconds = kpl.time() - began
print(("%d rows, %d entries on %s: %.3f ms, %.1f GFLOP/s"):format(
  rows, entries, kpl.space():name(), 1e3 * seconds, 2e-9 * entries / seconds))

local wrong = kpl.parallel_reduce("check", rows, args, [[
  double sum = 0;
  for (int64_t e = start(i); e < start(i + 1); e++) sum += value(e) * x(column(e));
  acc += !(fabs(y(i) - sum) < 1e-12);
]], kpl.sum "int64")
assert(wrong == 0, wrong .. " rows are wrong")
print "every row agrees with a plain loop"
