-- The formulas of docs/same-bits.md for complex numbers, in plain Lua. A complex number is {re =, im =}, and a real
-- operand is a number. `round` rounds each operation: to a float, or not at all.

local abs, sqrt, huge = math.abs, math.sqrt, math.huge
local model = {}

local function complex(re, im) return { re = re, im = im } end
local function is_real(x) return type(x) == "number" end
local function larger(x, y) return math.max(abs(x), abs(y)) end
local function copysign(x, y) return (y < 0 or 1 / y < 0) and -abs(x) or abs(x) end

function model.sum(x, y, round)
  if is_real(x) then return complex(round(x + y.re), y.im) end
  if is_real(y) then return complex(round(x.re + y), x.im) end
  return complex(round(x.re + y.re), round(x.im + y.im))
end

function model.negation(x) return is_real(x) and -x or complex(-x.re, -x.im) end

function model.difference(x, y, round) return model.sum(x, model.negation(y), round) end

function model.product(x, y, round)
  if is_real(x) then return complex(round(x * y.re), round(x * y.im)) end
  if is_real(y) then return complex(round(x.re * y), round(x.im * y)) end
  return complex(round(round(x.re * y.re) - round(x.im * y.im)), round(round(x.re * y.im) + round(x.im * y.re)))
end

local function scale_for_quotient(p, q)
  return larger(p, q) >= 2 ^ 1023 and 0.5 or larger(p, q) < 2 ^ -968 and 2 ^ 107 or 1
end

function model.quotient(x, y, round)
  if is_real(y) then return complex(round(x.re / y), round(x.im / y)) end
  if is_real(x) then x = complex(x, 0.0) end
  local a, b, c, d = x.re, x.im, y.re, y.im
  if abs(d) > abs(c) then a, b, c, d = b, -a, d, -c end
  if d == 0 then return complex(round(a / c), round(b / c)) end
  local above, below = scale_for_quotient(a, b), scale_for_quotient(c, d)
  a, b, c, d = a * above, b * above, c * below, d * below
  local r = d / c
  local t = c + d * r
  local function part(p, q)
    if abs(r) < 2 ^ -1022 then return (p + d * (q / c)) / t end
    return abs(q * r) < 2 ^ -1022 and p / t + q / t * r or (p + q * r) / t
  end
  return complex(round(part(a, b) * (below / above)), round(part(b, -a) * (below / above)))
end

local function modulus(x, y)
  if abs(x) == huge or abs(y) == huge then return huge end
  local scale = larger(x, y) > 2 ^ 500 and 2 ^ -600 or larger(x, y) < 2 ^ -500 and 2 ^ 600 or 1
  x, y = x * scale, y * scale
  return sqrt(x * x + y * y) / scale
end

function model.modulus(z, round) return round(modulus(z.re, z.im)) end

function model.root(z, round)
  local x, y = z.re, z.im
  if abs(y) == huge then return complex(huge, y) end
  if x == 0 and y == 0 then return complex(0.0, y) end
  local scale = larger(x, y) > 2 ^ 1020 and 0.25 or larger(x, y) < 2 ^ -1000 and 2 ^ 108 or 1
  local t = sqrt((abs(x * scale) + modulus(x * scale, y * scale)) * 0.5) / sqrt(scale)
  local u = abs(y) / (2 * t)
  if x >= 0 then return complex(round(t), round(copysign(u, y))) end
  return complex(round(u), round(copysign(t, y)))
end

return model
