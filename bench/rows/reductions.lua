-- kpl on sums and searches as users write them: several at once, and one item for each line of a matrix.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local formulas = problem.formulas "reductions"

local function six_sums(size)
  local x, y = problem.waves("x", size.items), problem.waves("y", size.items, problem.shift)
  local sum = kpl.sum "double"
  local moments = kpl.combine { x = sum, y = sum, xx = sum, yy = sum, xy = sum, size = sum }
  local sums
  local seconds = timing.median(function()
    sums = kpl.parallel_reduce("six sums", size.items, { x = x, y = y }, [[
      acc.x += x(i);
      acc.y += y(i);
      acc.xx += x(i) * x(i);
      acc.yy += y(i) * y(i);
      acc.xy += x(i) * y(i);
      acc.size += fabs(x(i));
    ]], moments)
  end)
  local results = kpl.from_table("sums", "double", { sums.x, sums.y, sums.xx, sums.yy, sums.xy, sums.size })
  return seconds, formulas:check_close(results, ("moment(i, %d)"):format(size.items))
end

local function minloc(size)
  local x = formulas:filled(kpl.view("x", "double", size.items), "noise(i)")
  local least
  local seconds = timing.median(function()
    least = kpl.parallel_reduce("minloc", size.items, { x = x }, [[
      if (x(i) < acc.val) {
        acc.val = x(i);
        acc.loc = i;
      }
    ]], kpl.minloc "double")
  end)
  assert(x[least.loc] == least.val, "the minimum is not at its location")
  assert(formulas:total(size.items, { least }, "noise(i) < val") == 0, "some items are below the minimum")
  return seconds, least.loc
end

--- Runs `body` once for each line of a square matrix. `answer` names the formula for an element of `out`.
local function for_each_line(size, out, body, answer)
  local a = problem.waves("a", { size.side, size.side })
  local seconds = timing.median(function() kpl.parallel_for(answer, size.side, { a = a, out = out }, body) end)
  return seconds, formulas:check_close(out, ("%s(i, %d)"):format(answer, size.side))
end

local function row_sums(size)
  return for_each_line(size, kpl.view("sums", "double", size.side), [[
    double sum = 0;
    for (int j = 0; j < kpl_extent(a, 1); j++) sum += a(i, j);
    out(i) = sum;
  ]], "row_sum")
end

local function column_sums(size)
  return for_each_line(size, kpl.view("sums", "double", size.side), [[
    double sum = 0;
    for (int j = 0; j < kpl_extent(a, 0); j++) sum += a(j, i);
    out(i) = sum;
  ]], "column_sum")
end

local function row_prefixes(size)
  return for_each_line(size, kpl.view("prefixes", "double", { size.side, size.side }), [[
    double sum = 0;
    for (int j = 0; j < kpl_extent(a, 1); j++) {
      sum += a(i, j);
      out(i, j) = sum;
    }
  ]], "row_prefix")
end

local function mvt(size)
  local n = size.side
  local a, x = problem.waves("a", { n, n }), problem.waves("x", n, problem.shift)
  local both = kpl.view("y", "double", { 2, n })
  local args = { a = a, x = x, y = both:sub(0, kpl.ALL), z = both:sub(1, kpl.ALL) }
  local seconds = timing.median(function()
    kpl.parallel_for("a x", n, args, [[
      double sum = 0;
      for (int j = 0; j < kpl_size(x); j++) sum += a(i, j) * x(j);
      y(i) = sum;
    ]])
    kpl.parallel_for("transposed a x", n, args, [[
      double sum = 0;
      for (int j = 0; j < kpl_size(x); j++) sum += a(j, i) * x(j);
      z(i) = sum;
    ]])
  end)
  return seconds, formulas:check_close(both, ("both_products(i, %d)"):format(n))
end

---@type Row[]
return {
  { name = "six_sums", run = six_sums, bytes = function(size) return 16 * size.items end, tolerance = 1e-9 },
  { name = "minloc", run = minloc, bytes = function(size) return 8 * size.items end },
  { name = "row_sums", run = row_sums, bytes = function(size) return 8 * size.side ^ 2 end },
  { name = "column_sums", run = column_sums, bytes = function(size) return 8 * size.side ^ 2 end },
  { name = "row_prefixes", run = row_prefixes, bytes = function(size) return 16 * size.side ^ 2 end },
  { name = "mvt", run = mvt, bytes = function(size) return 16 * size.side ^ 2 end },
}
