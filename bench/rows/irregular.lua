-- kpl on loops whose accesses, or whose work for each item, are uneven.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local formulas = problem.formulas "irregular"

local function shuffled(n) return formulas:filled(kpl.view("index", "int32", n), "shuffled(i)") end

local function gather(size)
  local n = size.items
  local args = { index = shuffled(n), x = problem.waves("x", n), y = kpl.view("y", "double", n) }
  local seconds = timing.median(function() kpl.parallel_for("gather", n, args, [[ y(i) = x(index(i)); ]]) end)
  return seconds, formulas:check_close(args.y, "wave(shuffled(i))")
end

local function permute(size)
  local n = size.items
  local x = formulas:filled(kpl.view("x", "double", n), "wave(shuffled(i))")
  local args = { index = shuffled(n), x = x, y = kpl.view("y", "double", n) }
  local seconds = timing.median(function() kpl.parallel_for("permute", n, args, [[ y(index(i)) = x(i); ]]) end)
  return seconds, formulas:check_close(args.y, "wave(i)")
end

local function cell_forces(size)
  local side = math.floor(size.side / 256) + 1
  local cells = side * side * side
  local n = 16 * cells
  local places = formulas:filled(kpl.view("places", "double", { 3, n }), ("coordinate(i, %d)"):format(side))
  local forces = kpl.view("forces", "double", { 3, n })
  local args = {
    problem.name_parts(places, { "x", "y", "z" }),
    problem.name_parts(forces, { "fx", "fy", "fz" }),
    start = formulas:filled(kpl.view("start", "int32", cells + 1), ("run_start(i, %d)"):format(cells)),
    side = kpl.int32(side),
  }
  -- The three cells along z are consecutive, so their particles are too.
  local seconds = timing.median(function()
    kpl.parallel_for("forces", n, args, [[
      int cx = x(i), cy = y(i), cz = z(i);
      double sx = 0, sy = 0, sz = 0;
      for (int a = kpl_max(cx - 1, 0); a < kpl_min(cx + 2, side); a++)
        for (int b = kpl_max(cy - 1, 0); b < kpl_min(cy + 2, side); b++) {
          int line = (a * side + b) * side;
          int first = start(line + kpl_max(cz - 1, 0)), past = start(line + kpl_min(cz + 2, side));
          for (int j = first; j < past; j++) {
            double dx = x(i) - x(j), dy = y(i) - y(j), dz = z(i) - z(j), square = dx * dx + dy * dy + dz * dz;
            if (square < 1) {
              double s = 1 / (square + 0.5), cube = s * s * s, push = s * cube * (2 * cube - 1);
              sx += push * dx;
              sy += push * dy;
              sz += push * dz;
            }
          }
        }
      fx(i) = sx;
      fy(i) = sy;
      fz(i) = sz;
    ]])
  end)
  return seconds, formulas:check_close(forces, ("force(i, %d)"):format(side), 61)
end

local function mandelbrot(size)
  local n = math.floor(size.side / 4)
  local counts = kpl.view("counts", "int32", { n, n })
  local seconds = timing.median(function()
    kpl.parallel_for("mandelbrot", kpl.mdrange(counts), { counts = counts, step = 1.25 / n }, [[
      double re = -2 + j * (2 * step), im = i * step, x = 0, y = 0;
      int count = 0;
      while (count < 256 && x * x + y * y <= 4) {
        double next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
        count++;
      }
      counts(i, j) = count;
    ]])
  end)
  return seconds, formulas:check_close(counts, ("escape_time(i, %d)"):format(n), 7)
end

---@type Row[]
return {
  { name = "gather", run = gather, bytes = function(size) return 20 * size.items end },
  { name = "permute", run = permute, bytes = function(size) return 20 * size.items end },
  { name = "cell_forces", run = cell_forces, tolerance = 1e-9 },
  -- A peer that fuses multiply-adds gets other counts for a few pixels on the set's border.
  { name = "mandelbrot", run = mandelbrot, tolerance = 1e-3 },
}
