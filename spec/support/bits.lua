-- The bit patterns of floating-point numbers, as hexadecimal text.
--
--   bits.double(1.0)  "3ff0000000000000"       bits.float(1.0)  "3f800000"
--   bits.round_to_float(0.1)                   the nearest float, as a Lua number
--   bits.digest(value)                         16 digits that depend on every bit of a number or a nested table

local bits = {}

--- The number's bytes, lowest first. `code` is "d" or "f".
local function bytes(code, x)
  if string.pack then return string.pack("<" .. code, x) end
  local ffi = require "ffi"
  local cell = ffi.new(code == "d" and "double[1]" or "float[1]", x)
  return ffi.string(cell, ffi.sizeof(cell))
end

local function hexadecimal(text)
  return (text:reverse():gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end

function bits.double(x) return hexadecimal(bytes("d", x)) end

function bits.float(x) return hexadecimal(bytes("f", x)) end

function bits.round_to_float(x)
  if string.pack then return (string.unpack("f", string.pack("f", x))) end
  return require("ffi").new("float[1]", x)[0]
end

--- Integers count as doubles, so that the interpreters agree; keep them below 2^53.
function bits.digest(value)
  local a, b = 1, 2
  local function fold(item)
    if type(item) == "table" then
      local names = {}
      for key in pairs(item) do
        if type(key) == "string" then names[#names + 1] = key end
      end
      table.sort(names)
      for _, name in ipairs(names) do fold(item[name]) end
      for _, element in ipairs(item) do fold(element) end
      return
    end
    local text = type(item) == "number" and bytes("d", item) or tostring(item)
    for position = 1, #text do
      local byte = text:byte(position)
      a, b = (a * 65599 + byte) % 2147483647, (b * 131071 + byte) % 2147483629
    end
  end
  fold(value)
  return ("%08x%08x"):format(a, b)
end

return bits
