-- The inputs that kpl works on, and the checks of its answers. peers/common/problem.hpp and checks.hpp hold the same
-- formulas for the peers, and give the reasons for them.

local kpl = require "kpl"

local problem = { period = 1021, shift = 7, wanted = 7, sum_columns = 4096, count_columns = 8153 }

local formulas = [[
  int wave(int64_t i) {
    int value = (int)((uint32_t)i % 1021) - 510;
    return value + (value == 0);
  }

  int64_t wave_sum(int64_t n) {
    int64_t rest = n % 1021;
    return n / 1021 + rest * (rest - 1021) / 2 + (rest > 510);
  }

  int64_t wave_count(int64_t n) { return n / 1021 + (n % 1021 > 510 + 7); }

  uint32_t noise(int64_t i) {
    uint32_t bits = (uint32_t)(i + 1) * 2654435761u;
    bits = (bits ^ (bits >> 15)) * 2654435761u;
    return bits ^ (bits >> 13);
  }

  float body_field(int64_t body, int field) { return (float)(noise(4 * body + field) % 4096 + 1) / 4096; }

  double residue(uint32_t bits) { return bits % 65521; }

  double relaxed_wave(uint32_t p, uint32_t row) {
    uint32_t plane = row * row;
    if (p % row - 1 >= row - 2 || p / row % row - 1 >= row - 2 || p / plane - 1 >= row - 2) return 0;
    int around = wave(p - plane) + wave(p + plane) + wave(p - row) + wave(p + row) + wave(p - 1) + wave(p + 1);
    return 0.25 * wave(p) + 0.125 * around;
  }
]]

local function with_formulas() return { use = { kpl.library(formulas) } } end

--- A contiguous view's elements as one list, in memory order.
local function flat(view)
  if view:rank() == 1 then return view end
  view = view:zero_based()
  if view:layout() == "left" then view = view:transpose() end
  return view:reshape { view:size() }
end

--- The same as `wave` in C, for answers that are worked out in plain Lua.
function problem.wave(i)
  local value = i % problem.period - 510
  return value == 0 and 1 or value
end

--- The sum of `term(i)` over [0, n), for a term that repeats as the wave does.
function problem.periodic_sum(n, term)
  local sum, whole, rest = 0, math.floor(n / problem.period), n % problem.period
  for i = 0, problem.period - 1 do sum = sum + (i < rest and whole + 1 or whole) * term(i) end
  return sum
end

--- Fills a view in memory order, and returns it.
---@param item? string A C expression over `i`. Default `wave(i)`
function problem.filled(view, item)
  local body = ("x(i) = %s;"):format(item or "wave(i)")
  kpl.parallel_for("fill", view:size(), { x = flat(view) }, body, with_formulas())
  return view
end

--- The sum of a C expression over `i` in [0, n).
function problem.total(n, args, term)
  return kpl.parallel_reduce("check", n, args, ("acc += %s;"):format(term), kpl.sum "double", with_formulas())
end

--- A sum that depends on the order of its items.
function problem.digest(n, args, item)
  return problem.total(n, args, ("(double)(%s) * (1 + (uint32_t)i %% 61)"):format(item))
end

--- Raises unless each element, in memory order, equals a C expression over `i`. Returns the elements' digest.
function problem.check_items(view, expected)
  local args = { x = flat(view) }
  local wrong = problem.total(view:size(), args, ("x(i) != (%s)"):format(expected))
  if wrong ~= 0 then error(("%d items of %s are wrong"):format(wrong, view:label()), 0) end
  return problem.digest(view:size(), args, "x(i)")
end

--- Raises unless `value` is `expected`, and returns it.
function problem.check_value(value, expected)
  if value ~= expected then error(("the result is %s, not %s"):format(tostring(value), tostring(expected)), 0) end
  return value
end

return problem
