-- Exact sums in plain Lua, one binary digit at a time, and the terms that the specs try them on.
--
--   model.sum(terms [, type])           the true sum, rounded once
--   model.sum(terms, type, max, old)    what a scatter with `max` makes of an element that was `old`
--   model.terms(random, kind, n)        n numbers of one of model.kinds
--   model.assert_same(a, b)             compares the bits of two numbers, or of two lists of them

local assert = require "luassert"
local bits = require "spec.support.bits"

local model = {}

-- Digit d is worth 2^d.
local LOWEST, HIGHEST = -1074, 1100
local formats = {
  double = { digits = 53, lowest = -1074, limit = 1024 },
  float = { digits = 24, lowest = -149, limit = 128 },
  half = { digits = 11, lowest = -24, limit = 16 },
}

--- |x| as a whole number, and the digit that its lowest bit is.
local function take_apart(x)
  local text = bits.double(math.abs(x))
  local exponent = tonumber(text:sub(1, 3), 16)
  local whole = tonumber(text:sub(4, 9), 16) * 2 ^ 28 + tonumber(text:sub(10), 16)
  return whole + (exponent > 0 and 2 ^ 52 or 0), math.max(exponent, 1) - 1075
end

--- The binary digits of the sum of counts[d] 2^d times `sign`, and the highest that is 1; or nil if that is negative.
local function digits_of(counts, first, last, sign)
  local digits, carry, top = {}, 0, -math.huge
  for d = first, last do
    local total = sign * (counts[d] or 0) + carry
    digits[d], carry = total % 2, math.floor(total / 2)
    if digits[d] == 1 then top = d end
  end
  if carry == 0 then return digits, top end
end

local function round(digits, top, format)
  local lowest, whole, rest = math.max(top - format.digits + 1, format.lowest), 0.0, false
  for d = top, lowest, -1 do whole = 2 * whole + (digits[d] or 0) end
  for d, digit in pairs(digits) do rest = rest or d < lowest - 1 and digit == 1 end
  if digits[lowest - 1] == 1 and (rest or whole % 2 == 1) then whole = whole + 1 end
  local x = whole * 2 ^ lowest
  return x < 2 ^ format.limit and x or math.huge
end

function model.sum(terms, type, max, old)
  local counts, first, last, not_finite = {}, HIGHEST, LOWEST, 0.0
  local function add(x, kept_from)
    if x - x ~= 0 then not_finite = not_finite + x return end
    local whole, lowest = take_apart(x)
    first, last = math.min(first, lowest), math.max(last, lowest + 53 + 32)
    for d = lowest, lowest + 52 do
      if whole % 2 == 1 and d >= kept_from then counts[d] = (counts[d] or 0) + (x < 0 and -1 or 1) end
      whole = math.floor(whole / 2)
    end
  end
  local kept_from = max and select(2, take_apart(max)) + 52 - 90 or LOWEST
  for _, x in ipairs(terms) do add(x, kept_from) end
  if old then add(old, LOWEST) end
  if not_finite ~= 0 then return not_finite end
  local sign, digits, top = 1, digits_of(counts, first, last, 1)
  if not digits then sign, digits, top = -1, digits_of(counts, first, last, -1) end
  return top < LOWEST and 0.0 or sign * round(digits, top, formats[type or "double"])
end

local function spread(lo, hi)
  return function(random) return random:double(-1, 1) * 2 ^ random:integer(lo, hi) end
end

local makers = {
  ordinary = spread(0, 0),
  wide = spread(-60, 60),
  ["of any size"] = spread(-1074, 1000),
  subnormal = spread(-1074, -1010),
  ["near a float's least"] = spread(-160, -140),
  huge = spread(1000, 1022),
  sparse = function(random) return random:chance(0.7) and 0.0 or random:pick { -1, 1 } * 2 ^ random:integer(-56, 0) end,
}
model.kinds = { "ordinary", "wide", "of any size", "subnormal", "near a float's least", "huge", "sparse" }

function model.terms(random, kind, n)
  local terms = {}
  for position = 1, n do terms[position] = makers[kind](random) end
  return terms
end

local function spell(x)
  if type(x) == "number" then return x ~= x and "NaN" or bits.double(x) end
  local words = {}
  for position, item in ipairs(x) do words[position] = spell(item) end
  return words
end

function model.assert_same(expected, actual) assert.same(spell(expected), spell(actual)) end

return model
