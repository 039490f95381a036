-- Element access on LuaJIT, written in Lua over the FFI so that the JIT compiles it into the user's loop.
--
-- It handles only what is plainly right: a host view with no work pending, an index in bounds, a value that fits.
-- Everything else goes to the C functions that Lua 5.4 uses, so the checks and the errors are theirs.

local private = ...
local ffi = require "ffi"

local select, tobit, tonumber, type, floor = select, require("bit").tobit, tonumber, type, math.floor
local to_int = ffi.typeof "const int *"

-- The least and the greatest number that each type takes without a second look. Neither for `double`.
local limits = {
  float = { -3.4e38, 3.4e38 },
  int8 = { -2 ^ 7, 2 ^ 7 - 1 }, int16 = { -2 ^ 15, 2 ^ 15 - 1 }, int32 = { -2 ^ 31, 2 ^ 31 - 1 },
  uint8 = { 0, 2 ^ 8 - 1 }, uint16 = { 0, 2 ^ 16 - 1 }, uint32 = { 0, 2 ^ 32 - 1 },
  int64 = { -2 ^ 53, 2 ^ 53 }, uint64 = { 0, 2 ^ 53 },
}

-- By view: its record, or false if it has none. The C side removes the views that go. A table, and not a C struct,
-- because the JIT knows that a store to an element cannot change a table, and so reads it once for the whole loop.
local records = setmetatable({}, { __mode = "k" })

local function make_record(data, pending, name, begins, extents, strides)
  if not data then return data end
  local record = {
    pending = ffi.cast(to_int, pending), rank = #extents, takes = name == "bool" and "boolean" or "number",
    limits = limits[name] or false, whole = name:find "int" ~= nil, wide = name:find "64" ~= nil,
  }
  for d, begin in ipairs(begins) do
    -- Beyond these sizes, indices are not exact in 32 bits or offsets in a double.
    local reach, stride = math.abs(assert(tonumber(begin))), math.abs(assert(tonumber(strides[d])))
    if reach + tonumber(extents[d]) >= 2 ^ 31 or (reach + 1) * stride >= 2 ^ 48 then return false end
    record[d] = { lo = begin, hi = begin + extents[d], stride = strides[d] }
    data = data - begin * strides[d]
  end
  record.origin = data
  return record
end

---@return number? offset nil unless `i` is an index of this dimension
local function step(dimension, i)
  if type(i) ~= "number" then return nil end
  local whole = tobit(i)
  if whole ~= i or whole < tobit(dimension.lo) or whole >= tobit(dimension.hi) then return nil end
  if dimension.stride == 1 then return whole end
  return whole * dimension.stride
end

-- Recursion and not a loop, which would end the caller's trace.
local function offset(record, d, i, ...)
  if d > record.rank then return 0 end
  local first = step(record[d], i)
  if d == record.rank or not first then return first end
  local rest = offset(record, d + 1, ...)
  return rest and first + rest
end

local function load(record, at)
  local x = record.origin[at]
  if record.wide and x <= 2 ^ 53 and (record.limits[1] == 0 or x >= -2 ^ 53) then return tonumber(x) end
  return x
end

local function fits(record, x)
  if type(x) ~= record.takes then return false end
  local limit = record.limits
  return not limit or x >= limit[1] and x <= limit[2] and (not record.whole or floor(x) == x)
end

--- Replaces the view class's element access, and returns the records.
---@param describe function see describe_access in lua/binding/cdata.c
return function(metatable, describe)
  local methods = private.classes.view
  local slow_index, slow_newindex = metatable.__index, metatable.__newindex
  local slow_get, slow_set = methods.get, methods.set

  ---@return any record or false if the slow way must be taken
  local function ready(view, rank)
    local record = records[view]
    if record == nil and type(view) == "userdata" then
      -- If a finalizer frees the view meanwhile, the C side removes this entry.
      records[view] = false
      record = make_record(describe(view))
      if records[view] == nil then return false end
      records[view] = record
    end
    return record and record.rank == rank and record.pending[0] == 0 and record
  end

  function metatable.__index(view, i)
    if type(i) == "string" then return methods[i] end
    local record = ready(view, 1)
    local at = record and step(record[1], i)
    if at then return load(record, at) end
    return slow_index(view, i)
  end

  function metatable.__newindex(view, i, x)
    local record = ready(view, 1)
    local at = record and fits(record, x) and step(record[1], i)
    if not at then return slow_newindex(view, i, x) end
    record.origin[at] = x
  end

  function methods.get(view, ...)
    local record = ready(view, select("#", ...))
    local at = record and offset(record, 1, ...)
    if at then return load(record, at) end
    return slow_get(view, ...)
  end

  function methods.set(view, ...)
    local rank = select("#", ...) - 1
    local record = ready(view, rank)
    local x = record and select(rank + 1, ...)
    local at = record and fits(record, x) and offset(record, 1, ...)
    if not at then return slow_set(view, ...) end
    record.origin[at] = x
  end

  return records
end
