-- kpl on products and transposes of matrices, dense and sparse.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local formulas = problem.formulas "matrices"

local function gemm_tiled(size)
  local tiles = math.floor(size.side / 128)
  local shape = { 32 * tiles, 32 * tiles }
  local a, b, c = problem.waves("a", shape), problem.waves("b", shape, problem.shift), kpl.view("c", "double", shape)
  local function tile() return kpl.scratch("double", { 32, 32 }) end
  local args = { a = a, b = b, c = c, ta = tile(), tb = tile(), tc = tile() }
  local seconds = timing.median(function()
    kpl.parallel_for("gemm", kpl.team(tiles * tiles, kpl.AUTO, { vector_length = 32 }), args, [[
      int n = kpl_extent(c, 0), top = league_rank / (n / 32) * 32, left = league_rank % (n / 32) * 32;
      KPL_TEAM_FOR(r, 0, 32) { KPL_VECTOR_FOR(s, 0, 32) { tc(r, s) = 0; } }
      for (int from = 0; from < n; from += 32) {
        KPL_TEAM_FOR(r, 0, 32) {
          KPL_VECTOR_FOR(s, 0, 32) {
            ta(r, s) = a(top + r, from + s);
            tb(r, s) = b(from + r, left + s);
          }
        }
        kpl_team_barrier();
        KPL_TEAM_FOR(r, 0, 32) {
          KPL_VECTOR_FOR(s, 0, 32) {
            double sum = tc(r, s);
            for (int k = 0; k < 32; k++) sum += ta(r, k) * tb(k, s);
            tc(r, s) = sum;
          }
        }
        kpl_team_barrier();
      }
      KPL_TEAM_FOR(r, 0, 32) { KPL_VECTOR_FOR(s, 0, 32) { c(top + r, left + s) = tc(r, s); } }
    ]])
  end)
  return seconds, formulas:check_close(c, ("product_element(i, %d)"):format(shape[1]), 61)
end

local function spmv(size)
  local entries, rows = size.items, math.floor(size.items / 16)
  local args = {
    start = formulas:filled(kpl.view("start", "int32", rows + 1), ("run_start(i, %d)"):format(rows)),
    column = formulas:filled(kpl.view("column", "int32", entries), ("sparse_column(i, %d)"):format(rows)),
    value = problem.waves("value", entries),
    x = problem.waves("x", rows, problem.shift),
    y = kpl.view("y", "double", rows),
  }
  local seconds = timing.median(function()
    kpl.parallel_for("spmv", rows, args, [[
      double sum = 0;
      for (int k = start(i); k < start(i + 1); k++) sum += value(k) * x(column(k));
      y(i) = sum;
    ]])
  end)
  return seconds, formulas:check_close(args.y, ("sparse_product(i, %d)"):format(rows), 7)
end

local function transpose_loop(size)
  local shape = { size.side, size.side }
  local a, b = problem.waves("a", shape), kpl.view("b", "double", shape)
  local seconds = timing.median(function()
    kpl.parallel_for("transpose", kpl.mdrange(b), { a = a, b = b }, [[ b(i, j) = a(j, i); ]])
  end)
  return seconds, formulas:check_close(b, ("transposed(i, %d)"):format(size.side))
end

---@type Row[]
return {
  { name = "gemm_tiled", run = gemm_tiled, tolerance = 1e-9 },
  { name = "spmv", run = spmv, bytes = function(size) return 13.25 * size.items end },
  { name = "transpose_loop", run = transpose_loop, bytes = function(size) return 16 * size.side ^ 2 end },
}
