-- kpl on batches of small linear systems, with one item for each system.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local formulas = problem.formulas "systems"

local line_length = 250 -- As in problems/systems.h.

local function systems_of(size) return math.floor(size.items / 32) end
local function lines_of(size) return math.floor(size.items / 1024) - 24 end

local function solve_5x5(size)
  local n = systems_of(size)
  local args = {
    matrix = formulas:filled(kpl.view("matrix", "double", { n, 5, 5 }), "small_matrix(i)"),
    right = formulas:filled(kpl.view("right", "double", { n, 5 }), "small_right_side(i)"),
    x = kpl.view("x", "double", { n, 5 }),
  }
  local seconds = timing.median(function()
    kpl.parallel_for("solve", n, args, [[
      double a[5][5], b[5];
      for (int r = 0; r < 5; r++) {
        b[r] = right(i, r);
        for (int c = 0; c < 5; c++) a[r][c] = matrix(i, r, c);
      }
      for (int p = 0; p < 5; p++) {
        double inverse = 1 / a[p][p];
        b[p] *= inverse;
        for (int c = p + 1; c < 5; c++) a[p][c] *= inverse;
        for (int r = p + 1; r < 5; r++) {
          b[r] -= a[r][p] * b[p];
          for (int c = p + 1; c < 5; c++) a[r][c] -= a[r][p] * a[p][c];
        }
      }
      for (int r = 4; r >= 0; r--) {
        for (int c = r + 1; c < 5; c++) b[r] -= a[r][c] * b[c];
        x(i, r) = b[r];
      }
    ]])
  end)
  return seconds, formulas:check_close(args.x, "wave(i)")
end

--- Thomas's algorithm down each column, as in one sweep of an alternating-direction method.
local function tridiagonal(size)
  local lines = lines_of(size)
  local system = kpl.view("system", "double", { 4, line_length, lines })
  local args = problem.name_parts(formulas:filled(system, ("line_system(i, %d)"):format(lines)),
    { "lower", "diagonal", "upper", "right" })
  args.x = kpl.view("x", "double", { line_length, lines })
  args.ratio = kpl.view("ratio", "double", { line_length, lines })
  local seconds = timing.median(function()
    kpl.parallel_for("tridiagonal", lines, args, [[
      int n = kpl_extent(x, 0);
      double c = 0, d = 0;
      for (int k = 0; k < n; k++) {
        double inverse = 1 / (diagonal(k, i) - lower(k, i) * c);
        ratio(k, i) = c = upper(k, i) * inverse;
        x(k, i) = d = (right(k, i) - lower(k, i) * d) * inverse;
      }
      for (int k = n - 2; k >= 0; k--) x(k, i) = d = x(k, i) - ratio(k, i) * d;
    ]])
  end)
  return seconds, formulas:check_close(args.x, "wave(i)")
end

---@type Row[]
return {
  { name = "solve_5x5", run = solve_5x5, bytes = function(size) return 280 * systems_of(size) end, tolerance = 1e-9 },
  {
    name = "tridiagonal",
    run = tridiagonal,
    bytes = function(size) return 48 * line_length * lines_of(size) end,
    tolerance = 1e-9,
  },
}
