-- kpl.arange and kpl.linspace, with NumPy's formulas.

local private = ...
local kpl, raise, describe = private.kpl, private.raise, private.describe
local instances = private.import "whole/instances"

local ranges = {}

local function check_finite(caller, what, value)
  if type(value) ~= "number" or value ~= value or math.abs(value) == math.huge then
    raise(("%s: %s must be a finite number, not %s"):format(caller, what, describe(value)))
  end
  return value
end

--- Beyond 2^53, LuaJIT's numbers would not be exact.
local function is_whole(value) return value % 1 == 0 and value >= -2 ^ 53 and value <= 2 ^ 53 end

local function filled(type, count, args, body)
  local view = kpl.view(type, count, { init = false })
  args.v = view
  kpl.parallel_for(kpl.range(0, count, { space = private.space_for { view } }), args, body)
  instances.settle { view }
  return view
end

function ranges.arange(caller, lo, hi, step)
  if hi == nil and step == nil then lo, hi = 0, lo end
  check_finite(caller, "the start", lo)
  check_finite(caller, "the end", hi)
  step = step == nil and 1 or check_finite(caller, "the step", step)
  if step == 0 then raise(caller .. ": the step cannot be 0") end
  local count = math.max(math.ceil((hi + 0.0 - lo) / step), 0)
  if not is_whole(count) then raise(("%s: %s elements are too many"):format(caller, describe(count))) end
  if is_whole(lo) and is_whole(hi) and is_whole(step) then
    return filled("int64", count, { lo = kpl.int64(lo), step = kpl.int64(step) }, "v(i) = lo + i * step;")
  end
  return filled("double", count, { lo = lo, step = step }, "v(i) = i == 1 ? lo + step : lo + i * (lo + step - lo);")
end

function ranges.linspace(caller, lo, hi, count)
  check_finite(caller, "the start", lo)
  check_finite(caller, "the end", hi)
  if type(count) ~= "number" or not is_whole(count) or count < 0 then
    raise(("%s: the count must be a whole number from 0 up, not %s"):format(caller, describe(count)))
  end
  local args = { lo = lo, hi = hi, step = (hi + 0.0 - lo) / math.max(count - 1, 1) }
  return filled("double", count, args, "v(i) = i == 0 ? lo : i == kpl_size(v) - 1 ? hi : i * step + lo;")
end

return ranges
