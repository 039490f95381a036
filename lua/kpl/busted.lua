-- Assertions about views and events, for specs that run under busted.
--
--   local each_space = require "kpl.busted"
--   each_space(function(space) it("works on " .. space:name(), function() ... end) end)
--
--   assert.view_equal({ { 1, 2 }, { 3, 4 } }, v)   -- expected: nested lists, a view, or one value for every element
--   assert.view_near(expected, v, 1e-12)           -- an absolute tolerance
--   assert.emits({ "begin_fence", { kind = "mark", name = "a" } }, fn)   -- in this order, among any others
--   assert.does_not.emit({ "begin_fence" }, fn)    -- or assert.is_not.emits

local kpl = require "kpl"
local luassert = require "luassert"
local say = require "say"

local function sorted_keys(fields)
  local keys = {}
  for key in pairs(fields) do keys[#keys + 1] = key end
  table.sort(keys, function(a, b)
    if type(a) == "number" and type(b) == "number" then return a < b end
    return tostring(a) < tostring(b)
  end)
  return keys
end

--- Numbers get as many digits as it takes to tell them apart.
---@return string
local function show(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) == "number" and tonumber(tostring(value)) ~= value then return ("%.17g"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for position, key in ipairs(sorted_keys(value)) do
    parts[position] = (key == position and "" or tostring(key) .. " = ") .. show(value[key])
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

--- Compares two elements, which are tables for structs. A NaN matches a NaN, and nothing else.
---@param tolerance number?
local function matches(expected, actual, tolerance)
  if type(expected) == "table" and type(actual) == "table" then
    for key, field in pairs(expected) do
      if not matches(field, actual[key], tolerance) then return false end
    end
    for key in pairs(actual) do
      if expected[key] == nil then return false end
    end
    return true
  end
  if expected == actual then return true end
  if type(expected) ~= "number" or type(actual) ~= "number" then return false end
  if expected ~= expected then return actual ~= actual end
  return tolerance ~= nil and math.abs((expected + 0.0) - actual) <= tolerance
end

local function is_view(value)
  return type(value) == "userdata" and select(2, pcall(function() return value.to_table ~= nil end)) == true
end

--- Says where `view` first differs from `expected`, in the view's own indices, or returns nil if it does not.
---@param tolerance number?
---@return string?
local function first_difference(expected, view, tolerance)
  local name, rank = ("view %q"):format(view:label()), view:rank()
  if is_view(expected) then
    if not matches(expected:shape(), view:shape()) then
      return ("%s has shape %s, expected %s"):format(name, show(view:shape()), show(expected:shape()))
    end
    expected = expected:to_table()
  end
  local uniform = type(expected) ~= "table" or (next(expected) ~= nil and expected[1] == nil)
  local index = {}

  local function walk(wanted, actual, d)
    if d == rank then
      if matches(wanted, actual, tolerance) then return nil end
      local margin = tolerance and (" +- %g"):format(tolerance) or ""
      return ("%s differs at (%s): expected %s%s, got %s"):format(
        name, table.concat(index, ", "), show(wanted), margin, show(actual))
    end
    if not uniform and (type(wanted) ~= "table" or #wanted ~= #actual) then
      local length = type(wanted) == "table" and #wanted or "the single value " .. show(wanted)
      return ("%s has extent %d in dimension %d, expected %s"):format(name, #actual, d, length)
    end
    local first = view:bounds(d)
    for position = 1, #actual do
      index[d + 1] = first + position - 1
      local part = wanted
      if not uniform then part = wanted[position] end
      local difference = walk(part, actual[position], d + 1)
      if difference then return difference end
    end
    return nil
  end
  return walk(expected, view:to_table(), 0)
end

--- Hands luassert its verdict, and the words to show if that is not the one it wanted.
local function verdict(arguments, holds, words)
  arguments[1], arguments.n, arguments.nofmt = words, 1, { true }
  return holds
end

local function compare(arguments, level, tolerance)
  local expected, view = arguments[1], arguments[2]
  if not is_view(view) then error("the second argument must be a view, not " .. show(view), level + 1) end
  local difference = first_difference(expected, view, tolerance)
  return verdict(arguments, not difference, difference or ("view %q was expected to differ"):format(view:label()))
end

local function view_equal(_, arguments, level) return compare(arguments, level) end

local function view_near(_, arguments, level)
  local tolerance = arguments[3]
  if type(tolerance) ~= "number" or tolerance < 0 or tolerance ~= tolerance then
    error("the tolerance must be a number of at least 0, not " .. show(tolerance), level + 1)
  end
  return compare(arguments, level, tolerance)
end

--- A pattern is a kind, or a table of fields. A field that is a function is a test of the event's field.
local function fits(pattern, event)
  if type(pattern) == "string" then return event.kind == pattern end
  for key, wanted in pairs(pattern) do
    if type(wanted) == "function" then
      if not wanted(event[key]) then return false end
    elseif not matches(wanted, event[key]) then
      return false
    end
  end
  return true
end

local function emits(_, arguments, level)
  local patterns, fn = arguments[1], arguments[2]
  if type(patterns) ~= "table" or #patterns == 0 or type(fn) ~= "function" then
    error("emits takes a list of one or more events, and a function", level + 1)
  end
  local found, lines = 0, {}
  for position, event in ipairs(kpl.tools.record(fn)) do
    if found < #patterns and fits(patterns[found + 1], event) then found = found + 1 end
    lines[position] = "\n  " .. show(event)
  end
  local words = found == #patterns and ("the events %s were raised"):format(show(patterns))
    or ("expected event %d, %s, was not raised"):format(found + 1, show(patterns[found + 1]))
  return verdict(arguments, found == #patterns, ("%s; %d were seen%s"):format(words, #lines, table.concat(lines)))
end

say:set("assertion.kpl", "%s")
for name, assertion in pairs { view_equal = view_equal, view_near = view_near, emits = emits, emit = emits } do
  luassert:register("assertion", name, assertion, "assertion.kpl", "assertion.kpl")
end

--- Calls `fn` with the default instance of each space that works on this machine.
---@param fn fun(space: any)
local function each_space(fn)
  for _, name in ipairs(kpl.spaces()) do fn(kpl.space(name)) end
end

return each_space
