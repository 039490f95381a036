-- Gives kpl its inputs and checks its answers, by the formulas in problems/. peers/common/checks.hpp does the same for
-- the peers.

local kpl = require "kpl"

local problem = { period = 1021, shift = 7, wanted = 7, sum_columns = 4096, count_columns = 8153 }

--- The formulas of one file in problems/. The expressions that its methods take may call them.
---@class Formulas
---@field use table Libraries, as a launch's option
local Formulas = {}
Formulas.__index = Formulas

---@param family string The file's name, without `.h`
---@return Formulas
function problem.formulas(family)
  return setmetatable({ use = { kpl.library(('#include "../problems/%s.h"'):format(family)) } }, Formulas)
end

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

--- Fills a view in memory order with a C expression over `i`, and returns it.
function Formulas:filled(view, item)
  kpl.parallel_for("fill", view:size(), { x = flat(view) }, ("x(i) = %s;"):format(item), { use = self.use })
  return view
end

--- The sum of a C expression over `i` in [0, n).
function Formulas:total(n, args, term)
  return kpl.parallel_reduce("check", n, args, ("acc += %s;"):format(term), kpl.sum "double", { use = self.use })
end

--- Raises unless each element, in memory order, is within rounding of a C expression over `i`. Returns a digest of the
--- elements' sizes.
---@param every? integer Checks one element in so many, where the expression is costly
function Formulas:check_close(view, expected, every)
  local sums = kpl.parallel_reduce("check", view:size(), { x = flat(view) }, ([[
    acc.digest += fabs((double)x(i)) * (1 + (uint32_t)i %% 61);
    if (i %% %d != 0) return;
    double answer = %s;
    acc.wrong += !(fabs(x(i) - answer) <= 1e-9 * (1 + fabs(answer)));
  ]]):format(every or 1, expected), kpl.combine { wrong = kpl.sum "double", digest = kpl.sum "double" },
    { use = self.use })
  if sums.wrong ~= 0 then error(("%d items of %s are wrong"):format(sums.wrong, view:label()), 0) end
  return sums.digest
end

---@param item? string Default `wave(i)`
function problem.filled(view, item) return problem.formulas("basics"):filled(view, item or "wave(i)") end

function problem.total(n, args, term) return problem.formulas("basics"):total(n, args, term) end

--- A new view of doubles that holds the wave, from `offset` on. All such views share one kernel.
function problem.waves(label, shape, offset)
  local view = kpl.view(label, "double", shape)
  kpl.parallel_for("fill", view:size(), { x = flat(view), offset = kpl.int64(offset or 0) },
    [[ x(i) = wave(i + offset); ]], { use = problem.formulas("basics").use })
  return view
end

--- A table that gives a name to each slice of a view along its first dimension.
function problem.name_parts(view, names)
  local parts = {}
  for index, name in ipairs(names) do
    parts[name] = view:rank() == 2 and view:sub(index - 1, kpl.ALL) or view:sub(index - 1, kpl.ALL, kpl.ALL)
  end
  return parts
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
