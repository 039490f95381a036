-- The arithmetic of expressions: for each operator, the type that it works in, and its C.
--
-- No C here depends on a scalar's value, so another value never compiles another kernel.

local private = ...
local raise = private.raise
local tree, types = private.import "whole/tree", private.import "whole/types"
local BOOL, INTEGER, COMPLEX, named = types.BOOL, types.INTEGER, types.COMPLEX, types.named

local INTEGER_POWER = [[
uint64_t integer_power_(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent; exponent >>= 1, base *= base)
    if (exponent & 1) power *= base;
  return power;
}]]

-- Small whole exponents are products, so that the square of i is -1 exactly.
local COMPLEX_POWER = [[
kpl_complex128 complex_power_(kpl_complex128 base, kpl_complex128 exponent) {
  const double real = creal(exponent);
  if (base == 0 && real > 0) return kpl_complex(0.0, 0.0);
  if (cimag(exponent) != 0 || real != trunc(real) || fabs(real) >= 100) return cexp(exponent * clog(base));
  kpl_complex128 power = kpl_complex(1.0, 0.0);
  for (int bits = (int)fabs(real); bits; bits >>= 1, base = base * base)
    if (bits & 1) power = power * base;
  return real < 0 ? 1.0 / power : power;
}]]

local function operand(action, value)
  local node = tree.of(value)
  if node then return tree.check_numbers(nil, node) end
  raise(("cannot %s %s: an operand must be a view, an expression or a number"):format(action, private.describe(value)))
end

--- At most one of the two is plain.
local function common_type(a, b)
  if a.plain then return types.promote_plain(b.type, a.plain) end
  return b.plain and types.promote_plain(a.type, b.plain) or types.promote(a.type, b.type)
end

--- A real operand of a complex operation stays real, which saves work.
local function in_type(node, type)
  local stays_real = type.kind == COMPLEX and (node.plain or node.type.kind) ~= COMPLEX
  return tree.convert(node, stays_real and types.part(type) or type)
end

local function binary(action, type, a, b, value)
  return tree.join(action, type, { in_type(a, type), in_type(b, type) }, tree.declaring(type, value))
end

--- Integers wrap round, which C promises only for unsigned ones.
local function widened(type, name)
  return type.kind ~= INTEGER and name or (type.size == 8 and "(uint64_t)" or "(uint32_t)") .. name
end

local function refuse_booleans(action)
  raise(("cannot %s booleans: convert them with :astype(type), or use kpl.expr"):format(action))
end

---@param of_booleans string? the operator that stands for it
local function ring_operator(action, symbol, of_booleans)
  return function(left, right)
    local a, b = operand(action, left), operand(action, right)
    local type = common_type(a, b)
    local used = type.kind ~= BOOL and symbol or of_booleans or refuse_booleans(action)
    return binary(action, type, a, b, widened(type, "$1") .. used .. widened(type, "$2"))
  end
end

local operators = {
  __add = ring_operator("add", " + ", " | "),
  __sub = ring_operator("subtract", " - "),
  __mul = ring_operator("multiply", " * ", " & "),
}

function operators.__div(left, right)
  local a, b = operand("divide", left), operand("divide", right)
  local type = common_type(a, b)
  return binary("divide", type.kind <= INTEGER and named.double or type, a, b, "$1 / $2")
end

function operators.__unm(value)
  local a = operand("negate", value)
  if a.type.kind == BOOL then refuse_booleans "negate" end
  return tree.join("negate", a.type, { a }, tree.declaring(a.type, "-" .. widened(a.type, "$1")))
end

local NEGATIVE_POWER = "an integer cannot be raised to a negative power: convert it with :astype(type) first"

local function integer_power(type, a, b)
  if b.plain == INTEGER and b.scalar < 0 then raise(NEGATIVE_POWER) end
  local may_be_negative = not b.plain and b.type.is_signed
  local code = (may_be_negative and ('if ($2 < 0) kpl_abort("%s");\n'):format(NEGATIVE_POWER) or "")
    .. tree.declaring(type, "integer_power_($1, $2)")
  return tree.join("take powers with", type, { tree.convert(a, type), tree.convert(b, type) }, code, INTEGER_POWER)
end

function operators.__pow(left, right)
  local action = "take powers with"
  local a, b = operand(action, left), operand(action, right)
  local type = common_type(a, b)
  if type.kind <= INTEGER then return integer_power(type.kind == BOOL and named.int8 or type, a, b) end
  if type.kind == COMPLEX then
    local code = tree.declaring(type, ("(%s)complex_power_($1, $2)"):format(type.c))
    local wide = named.complex128
    return tree.join(action, type, { tree.convert(a, wide), tree.convert(b, wide) }, code, COMPLEX_POWER)
  end
  local shortcuts = b.scalar and "$2 == 2 ? $1 * $1 : $2 == 0.5 ? sqrt($1) : " or "" -- NumPy's, which round exactly
  return binary(action, type, a, b, shortcuts .. "pow($1, $2)")
end

return operators
