-- The algorithms in plain Lua, one element at a time, as the C++ standard words them. A range is a list whose field
-- `begin` is the index of its first element; results are such indices.

local models = {}

local function at(list, position) return position and list.begin + position - 1 end
local function past(list) return at(list, #list + 1) end
local function same(x, y) return x == y end
local function plus(x, y) return x + y end
local function itself(x) return x end
local function is(value) return function(x) return x == value end end
local function negation(test) return function(x) return not test(x) end end
local function nan_last(x, y) return x < y or (x == x and y ~= y) end

local function first(lo, hi, test)
  for p = lo, hi, 1 do
    if test(p) then return p end
  end
end

local function slice(list, lo, hi)
  local part = {}
  for p = lo, hi do part[#part + 1] = list[p] end
  return part
end

local function filter(list, test)
  local kept = {}
  for p, x in ipairs(list) do
    if test(x, p) then kept[#kept + 1] = x end
  end
  return kept
end

local function map(list, fn)
  local values = {}
  for p, x in ipairs(list) do values[p] = fn(x, p) end
  return values
end

--- Writes the values from `position` on, and returns the index after them.
local function put(list, values, position)
  position = position or 1
  for p, x in ipairs(values) do list[position + p - 1] = x end
  return at(list, position + #values)
end

-- Read

function models.find_if(a, test) return at(a, first(1, #a, function(p) return test(a[p]) end)) end
function models.find_if_not(a, test) return models.find_if(a, negation(test)) end
function models.find(a, value) return models.find_if(a, is(value)) end
function models.count_if(a, test) return #filter(a, test) end
function models.count(a, value) return #filter(a, is(value)) end
function models.all_of(a, test) return #filter(a, test) == #a end
function models.any_of(a, test) return #filter(a, test) > 0 end
function models.none_of(a, test) return #filter(a, test) == 0 end
function models.partition_point(a, test) return models.find_if_not(a, test) or past(a) end

function models.is_partitioned(a, test)
  return not first(2, #a, function(p) return test(a[p]) and not test(a[p - 1]) end)
end

local function matches(a, p, pattern, equal)
  return not first(1, #pattern, function(q) return not (equal or same)(a[p + q - 1], pattern[q]) end)
end

function models.search(a, pattern, equal)
  return at(a, first(1, math.min(#a, #a - #pattern + 1), function(p) return matches(a, p, pattern, equal) end))
end

function models.find_end(a, pattern, equal)
  for p = #a - #pattern + 1, 1, -1 do
    if #pattern > 0 and matches(a, p, pattern, equal) then return at(a, p) end
  end
  return nil
end

function models.search_n(a, count, value, equal)
  local pattern = {}
  for q = 1, count do pattern[q] = value end
  return models.search(a, pattern, equal)
end

function models.find_first_of(a, set, equal)
  return models.find_if(a, function(x) return first(1, #set, function(q) return (equal or same)(x, set[q]) end) end)
end

function models.adjacent_find(a, equal)
  return at(a, first(1, #a - 1, function(p) return (equal or same)(a[p], a[p + 1]) end))
end

function models.mismatch(a, b, equal)
  local p = first(1, math.max(#a, #b), function(p) return p > #a or p > #b or not (equal or same)(a[p], b[p]) end)
  if p then return at(a, p), at(b, p) end
  return nil
end

function models.equal(a, b, equal) return models.mismatch(a, b, equal) == nil end

function models.lexicographical_compare(a, b, less)
  less = less or nan_last
  for p = 1, math.min(#a, #b) do
    if less(a[p], b[p]) then return true end
    if less(b[p], a[p]) then return false end
  end
  return #a < #b
end

local function best(a, wins)
  local found
  for p = 1, #a do
    if not found or wins(a[p], a[found]) then found = p end
  end
  return at(a, found)
end

function models.min_element(a, less) return best(a, less or nan_last) end
function models.max_element(a, less) return best(a, function(x, y) return (less or nan_last)(y, x) end) end

function models.minmax_element(a, less)
  if #a == 0 then return nil end
  return models.min_element(a, less), best(a, function(x, y) return not (less or nan_last)(x, y) end)
end

function models.is_sorted_until(a, less)
  return at(a, first(2, #a, function(p) return (less or nan_last)(a[p], a[p - 1]) end)) or past(a)
end

function models.is_sorted(a, less) return models.is_sorted_until(a, less) == past(a) end

-- Write

function models.for_each_n(a, n, fn) return put(a, map(slice(a, 1, n), fn)) end
function models.for_each(a, fn) models.for_each_n(a, #a, fn) end
function models.fill_n(a, n, value) return models.for_each_n(a, n, function() return value end) end
function models.fill(a, value) models.fill_n(a, #a, value) end
function models.copy_n(a, n, out) return put(out, slice(a, 1, n)) end
function models.copy(a, out) return put(out, a) end
function models.copy_backward(a, out) return put(out, a, #out - #a + 1) - #a end
function models.copy_if(a, out, test) return put(out, filter(a, test)) end
function models.remove_copy_if(a, out, test) return put(out, filter(a, negation(test))) end
function models.remove_copy(a, out, value) return models.remove_copy_if(a, out, is(value)) end
function models.remove_if(a, test) return models.remove_copy_if(a, a, test) end
function models.remove(a, value) return models.remove_copy(a, a, value) end
function models.reverse_copy(a, out) return put(out, map(a, function(_, p) return a[#a + 1 - p] end)) end
function models.reverse(a) models.reverse_copy(a, a) end
function models.shift_left(a, n) return put(a, slice(a, n + 1, #a)) end
function models.shift_right(a, n) return put(a, slice(a, 1, #a - n), n + 1) - (#a - n) end
models.generate, models.generate_n = models.for_each, models.for_each_n
models.uninitialized_fill, models.uninitialized_fill_n = models.fill, models.fill_n
models.uninitialized_copy, models.uninitialized_copy_n = models.copy, models.copy_n
models.move, models.move_backward = models.copy, models.copy_backward

function models.sequence(a, start, step)
  models.for_each(a, function(_, p) return (start or 0) + (step or 1) * (p - 1.0) end)
end

function models.transform(a, b, out, fn)
  if not fn then return put(b, map(a, out)) end
  return put(out, map(a, function(x, p) return fn(x, b[p]) end))
end

function models.swap_ranges(a, b)
  local old = slice(a, 1, #a)
  put(a, slice(b, 1, #a))
  return put(b, old)
end

function models.replace_copy_if(a, out, test, value)
  return put(out, map(a, function(x) return test(x) and value or x end))
end

function models.replace_copy(a, out, old, value) return models.replace_copy_if(a, out, is(old), value) end
function models.replace_if(a, test, value) models.replace_copy_if(a, a, test, value) end
function models.replace(a, old, value) models.replace_copy(a, a, old, value) end

function models.unique_copy(a, out, equal)
  return put(out, filter(a, function(x, p) return p == 1 or not (equal or same)(a[p - 1], x) end))
end

function models.unique(a, equal) return models.unique_copy(a, a, equal) end

function models.rotate_copy(a, middle, out)
  return put(out, map(a, function(_, p) return a[(p - 1 + middle - a.begin) % #a + 1] end))
end

function models.rotate(a, middle) return models.rotate_copy(a, middle, a) - (middle - a.begin) end

function models.partition_copy(a, passed, failed, test)
  return models.copy_if(a, passed, test), models.remove_copy_if(a, failed, test)
end

-- Numeric

local function prefixes(terms, join, total)
  return map(terms, function(term)
    total = total and (join or plus)(total, term) or term
    return total
  end)
end

function models.reduce(a, start, join) return prefixes(a, join, start)[#a] or start or 0 end

function models.transform_reduce(a, b, start, join, fn)
  if type(b) ~= "table" then return models.reduce(map(a, join), b, start) end
  return models.reduce(map(a, function(x, p) return fn and fn(x, b[p]) or x * b[p] end), start, join)
end

function models.transform_inclusive_scan(a, out, join, fn, start) return put(out, prefixes(map(a, fn), join, start)) end

function models.transform_exclusive_scan(a, out, start, join, fn)
  local inclusive = prefixes(map(a, fn), join, start)
  return put(out, map(a, function(_, p) return inclusive[p - 1] or start end))
end

function models.inclusive_scan(a, out, join, start)
  return models.transform_inclusive_scan(a, out, join, itself, start)
end

function models.exclusive_scan(a, out, start, join)
  return models.transform_exclusive_scan(a, out, start or 0, join, itself)
end

function models.adjacent_difference(a, out, fn)
  return put(out, map(a, function(x, p) return p == 1 and x or fn and fn(x, a[p - 1]) or x - a[p - 1] end))
end

-- Only on whole views

function models.sort_by_key(keys, values, less)
  local order = map(keys, function(_, p) return p end)
  table.sort(order, function(p, q)
    local x, y = keys[p], keys[q]
    if x ~= x or y ~= y then return x == x or (y ~= y and p < q) end
    return (less or nan_last)(x, y) or (p < q and not (less or nan_last)(y, x))
  end)
  put(keys, map(order, function(p) return keys[p] end))
  if values then put(values, map(order, function(p) return values[p] end)) end
end

function models.sort(keys, less) models.sort_by_key(keys, nil, less) end

function models.stable_partition(a, test)
  local passed, failed = filter(a, test), filter(a, negation(test))
  put(a, failed, #passed + 1)
  return put(a, passed)
end

function models.gather(indices, from, out)
  return put(out, map(indices, function(index) return from[index - from.begin + 1] end))
end

function models.scatter(from, indices, out)
  for p, x in ipairs(from) do out[indices[p] - out.begin + 1] = x end
end

function models.reduce_by_key(keys, values, keys_out, values_out, equal, join)
  local totals = {}
  for p, key in ipairs(keys) do
    local continues = p > 1 and (equal or same)(keys[p - 1], key)
    totals[#totals + (continues and 0 or 1)] = continues and (join or plus)(totals[#totals], values[p]) or values[p]
  end
  return models.unique_copy(keys, keys_out, equal), put(values_out, totals)
end

local function bound(stops)
  return function(a, wanted, out, less)
    local function place(value, order)
      return models.find_if(a, function(x) return stops(x, value, order or nan_last) end) or past(a)
    end
    if type(wanted) ~= "table" then return place(wanted, out) end
    return put(out, map(wanted, function(value) return place(value, less) end))
  end
end

models.lower_bound = bound(function(x, value, less) return not less(x, value) end)
models.upper_bound = bound(function(x, value, less) return less(value, x) end)

return models
