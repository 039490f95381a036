-- The number types of expressions: how NumPy 2 promotes them, and how a kernel converts between them.

local types = {}

--- The kinds, in the order in which each can stand for those before it.
local BOOL, INTEGER, FLOATING, COMPLEX = 1, 2, 3, 4
types.BOOL, types.INTEGER, types.FLOATING, types.COMPLEX = BOOL, INTEGER, FLOATING, COMPLEX

---@class NumberType
---@field name string
---@field c string its name in C
---@field kind integer
---@field size integer in bytes
---@field digits integer the bytes of the smallest floating-point type that NumPy takes to hold all its values
---@field is_signed boolean?

--- By name. A struct is not here.
---@type table<any, NumberType>
local named = {}
types.named = named

local function add(name, c, kind, size, digits, is_signed)
  named[name] = { name = name, c = c, kind = kind, size = size, digits = digits, is_signed = is_signed }
end

add("bool", "bool", BOOL, 1, 2)
for _, size in ipairs { 1, 2, 4, 8 } do
  local name = ("int%d"):format(8 * size)
  add(name, name .. "_t", INTEGER, size, math.min(2 * size, 8), true)
  add("u" .. name, "u" .. name .. "_t", INTEGER, size, math.min(2 * size, 8))
end
add("half", "kpl_half", FLOATING, 2, 2)
add("float", "float", FLOATING, 4, 4)
add("double", "double", FLOATING, 8, 8)
add("complex64", "kpl_complex64", COMPLEX, 8, 4)
add("complex128", "kpl_complex128", COMPLEX, 16, 8)

local FLOATING_WITH = { [2] = named.half, [4] = named.float, [8] = named.double }
local COMPLEX_WITH = { [2] = named.complex64, [4] = named.complex64, [8] = named.complex128 }
local DEFAULT_OF_KIND = { named.bool, named.int64, named.double, named.complex128 }

--- Of a complex type, that of its parts.
function types.part(complex) return FLOATING_WITH[complex.digits] end

local function promote_integers(a, b)
  if a.is_signed == b.is_signed then return a.size > b.size and a or b end
  local signed, unsigned = a.is_signed and a or b, a.is_signed and b or a
  if signed.size > unsigned.size then return signed end
  return named[("int%d"):format(16 * unsigned.size)] or named.double
end

--- The type in which values of two types meet.
function types.promote(a, b)
  if a == b or b.kind == BOOL then return a end
  if a.kind == BOOL then return b end
  local kind = math.max(a.kind, b.kind)
  if kind == INTEGER then return promote_integers(a, b) end
  return (kind == COMPLEX and COMPLEX_WITH or FLOATING_WITH)[math.max(a.digits, b.digits)]
end

--- The same, where the other value is a plain one from Lua, which has a kind but no width.
function types.promote_plain(type, kind)
  if kind <= type.kind then return type end
  return kind == COMPLEX and type.kind == FLOATING and COMPLEX_WITH[type.digits] or DEFAULT_OF_KIND[kind]
end

--- The C for an integer type's least value, and for its greatest.
function types.limits(integer)
  return integer.is_signed and integer.name:upper() .. "_MIN" or "0", integer.name:upper() .. "_MAX"
end

--- The C that converts `$1`. C leaves it open what becomes of a number that an integer cannot hold, and CPUs and GPUs
--- differ, so here it stops at the limits, and a NaN gives 0.
function types.conversion(from, to)
  if to.kind == BOOL then return "$1 != 0" end
  if from.kind ~= FLOATING or to.kind ~= INTEGER then return ("(%s)$1"):format(to.c) end
  local least, most = types.limits(to)
  return ("$1 != $1 ? 0 : $1 <= %s ? %s : $1 >= %s ? %s : (%s)$1"):format(least, least, most, most, to.c)
end

return types
