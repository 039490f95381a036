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

--- Beyond 2^53, only Lua 5.4's integers are exact.
local function is_whole(value)
  return math.type and math.type(value) == "integer" or value % 1 == 0 and value >= -2 ^ 53 and value <= 2 ^ 53
end

--- The steps from `lo` that come before `hi`. Integers may differ by less than their doubles can show.
local function count_steps(lo, hi, step)
  local rough = hi + 0.0 - lo
  local count = math.max(math.ceil((math.abs(rough) < 2 ^ 62 and hi - lo or rough) / step), 0)
  if count > 2 ^ 53 or not (is_whole(lo) and is_whole(hi) and is_whole(step)) then return count end
  -- The quotient was rounded, which may have lost the last element or added one. What is left after the last tells.
  local stride = math.floor(step)
  local left = math.floor(hi) - math.floor(lo) - (count - 1) * stride
  if count == 0 or left == stride then return count end
  if left == 0 or (left < 0) ~= (stride < 0) then return count - 1 end
  return (left > stride) == (stride > 0) and count + 1 or count
end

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
  local count = count_steps(lo, hi, step)
  if count > 2 ^ 53 then raise(("%s: %s elements are too many"):format(caller, describe(count))) end
  if is_whole(lo) and is_whole(hi) and is_whole(step) then
    return filled("int64", count, { lo = kpl.int64(lo), step = kpl.int64(step) }, "v(i) = lo + (uint64_t)i * step;")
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
