-- What lua/binding/cdata.c cannot do through LuaJIT's C interface.
-- `address` is a light userdata that points to eight bytes.

local ffi = require "ffi"

local int64, uint64 = ffi.typeof "int64_t", ffi.typeof "uint64_t"
local to_int64, to_uint64, to_pointer = ffi.typeof "int64_t *", ffi.typeof "uint64_t *", ffi.typeof "const void **"

local cdata = {}

---@return boolean? negative nil if `value` is no 64-bit integer
function cdata.write_integer(value, address)
  -- A ctype passes ffi.istype too, but has no value.
  if not (ffi.istype(int64, value) or ffi.istype(uint64, value)) or not tonumber(value) then return nil end
  ffi.cast(to_uint64, address)[0] = value
  return value < 0
end

function cdata.read_integer(address, signed) return ffi.cast(signed and to_int64 or to_uint64, address)[0] end

local function store_pointer(value, address) ffi.cast(to_pointer, address)[0] = value end

---@return integer? bytes the size of an array or struct, -1 for a pointer, and nil for anything else
function cdata.write_pointer(value, address)
  if not pcall(store_pointer, value, address) then return nil end
  local name = tostring(ffi.typeof(value))
  local is_pointer = name:find "%*[%a ]*>$" or name:find("(*", 1, true)
  return is_pointer and -1 or ffi.sizeof(value) or -1
end

local types = {}

---@param declaration string of a pointer type
function cdata.cast(declaration, pointer)
  types[declaration] = types[declaration] or ffi.typeof(declaration)
  return ffi.cast(types[declaration], pointer)
end

return cdata
