-- kpl on stencils in one, two and three dimensions, and on lattice Boltzmann.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local formulas = problem.formulas "stencils"

local function cube_of(size) return math.floor(size.cube * 3 / 4) end
local function lattice_of(size) return math.floor(size.cube / 4) + 2 end

local function interior(side) return kpl.mdrange({ 1, 1, 1 }, { side - 1, side - 1, side - 1 }) end

local function fir(size)
  local x, h = problem.waves("x", size.items + 15), problem.waves("h", 16, problem.shift)
  local y = kpl.view("y", "double", size.items)
  local seconds = timing.median(function()
    kpl.parallel_for("fir", size.items, { x = x, h = h, y = y }, [[
      double sum = 0;
      for (int j = 0; j < 16; j++) sum += h(j) * x(i + j);
      y(i) = sum;
    ]])
  end)
  return seconds, formulas:check_close(y, "filtered(i)", 7)
end

local function jacobi_2d(size)
  local n = size.side
  local u, out = problem.waves("u", { n, n }), kpl.view("out", "double", { n, n })
  local seconds = timing.median(function()
    kpl.parallel_for("jacobi", kpl.mdrange({ 1, 1 }, { n - 1, n - 1 }), { u = u, out = out }, [[
      out(i, j) = 0.2 * (u(i, j) + u(i, j - 1) + u(i, j + 1) + u(i - 1, j) + u(i + 1, j));
    ]])
  end)
  return seconds, formulas:check_close(out, ("after_jacobi(i, %d)"):format(n))
end

local function stencil_27(size)
  local n = cube_of(size)
  local u, out = problem.waves("u", { n, n, n }), kpl.view("out", "double", { n, n, n })
  local w = problem.waves("w", { 3, 3, 3 }, problem.shift)
  local seconds = timing.median(function()
    kpl.parallel_for("27 points", interior(n), { u = u, w = w, out = out }, [[
      double sum = 0;
      for (int a = -1; a <= 1; a++)
        for (int b = -1; b <= 1; b++)
          for (int c = -1; c <= 1; c++) sum += w(a + 1, b + 1, c + 1) * u(i + a, j + b, k + c);
      out(i, j, k) = sum;
    ]])
  end)
  return seconds, formulas:check_close(out, ("after_27_points(i, %d)"):format(n), 61)
end

local function lattice_boltzmann(size)
  local lattice, n = problem.formulas "lattice", lattice_of(size)
  local tables = kpl.library([[
    static const int cx[19] = {LATTICE_X}, cy[19] = {LATTICE_Y}, cz[19] = {LATTICE_Z};
  ]], { use = lattice.use })
  local from = lattice:filled(kpl.view("from", "double", { 19, n, n, n }), "ripple(i)")
  local to = kpl.view("to", "double", { 19, n, n, n })
  local seconds = timing.median(function()
    kpl.parallel_for("lattice", interior(n), { from = from, to = to }, [[
      double f[19], density = 0, ux = 0, uy = 0, uz = 0;
      for (int q = 0; q < 19; q++) {
        f[q] = from(q, i - cx[q], j - cy[q], k - cz[q]);
        density += f[q];
        ux += f[q] * cx[q];
        uy += f[q] * cy[q];
        uz += f[q] * cz[q];
      }
      double inverse = 1 / density;
      ux *= inverse, uy *= inverse, uz *= inverse;
      double rest = 1 - 1.5 * (ux * ux + uy * uy + uz * uz);
      for (int q = 0; q < 19; q++) {
        double along = cx[q] * ux + cy[q] * uy + cz[q] * uz;
        double equilibrium = LATTICE_WEIGHT(q) * density * (rest + along * (3 + 4.5 * along));
        to(q, i, j, k) = f[q] + RELAXATION * (equilibrium - f[q]);
      }
    ]], { use = { tables } })
  end)
  return seconds, lattice:check_close(to, ("after_collision(i, %d)"):format(n), 61)
end

---@type Row[]
return {
  { name = "fir", run = fir, bytes = function(size) return 16 * size.items end, tolerance = 1e-9 },
  { name = "jacobi_2d", run = jacobi_2d, bytes = function(size) return 16 * size.side ^ 2 end, tolerance = 1e-9 },
  { name = "stencil_27", run = stencil_27, bytes = function(size) return 16 * cube_of(size) ^ 3 end, tolerance = 1e-9 },
  {
    name = "lattice_boltzmann",
    run = lattice_boltzmann,
    bytes = function(size) return 304 * (lattice_of(size) - 2) ^ 3 end,
    tolerance = 1e-9,
  },
}
