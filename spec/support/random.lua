-- Seeded random numbers that are the same on Lua 5.4 and LuaJIT, and owe nothing to kpl.
--
--   local random = support.random(42)
--   random:integer(lo, hi)   both ends included, at most 2^31 values
--   random:double([lo, hi])  in [lo, hi), by default [0, 1), with a full mantissa
--   random:chance(0.3)       random:pick(list)       random:shuffle(list), in place; returns the list
--   random:integers(n, lo, hi)       random:doubles(n [, lo, hi])

-- Park and Miller's generator. Its products stay below 2^53, so doubles and 64-bit integers agree.
local MODULUS, MULTIPLIER = 2147483647, 48271

local Random = {}
Random.__index = Random

--- In [0, MODULUS - 1).
function Random:next()
  self.state = self.state * MULTIPLIER % MODULUS
  return self.state - 1
end

function Random:integer(lo, hi) return math.floor(lo + self:next() % (hi - lo + 1)) end

function Random:double(lo, hi)
  local high = self:next() % 2 ^ 26
  local unit = (high * 2 ^ 27 + self:next() % 2 ^ 27) / 2 ^ 53
  return lo and lo + unit * (hi - lo) or unit
end

function Random:chance(probability) return self:double() < probability end

function Random:pick(list) return list[self:integer(1, #list)] end

function Random:shuffle(list)
  for last = #list, 2, -1 do
    local other = self:integer(1, last)
    list[last], list[other] = list[other], list[last]
  end
  return list
end

function Random:integers(n, lo, hi)
  local list = {}
  for position = 1, n do list[position] = self:integer(lo, hi) end
  return list
end

function Random:doubles(n, lo, hi)
  local list = {}
  for position = 1, n do list[position] = self:double(lo, hi) end
  return list
end

return function(seed)
  local random = setmetatable({ state = math.floor(seed % (MODULUS - 1)) + 1 }, Random)
  for _ = 1, 8 do random:next() end -- Neighbouring seeds start out alike.
  return random
end
