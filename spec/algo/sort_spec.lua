-- CI: cuda no-luajit

local kpl = require "kpl"
local support = require "spec.support"
local cases = require "spec.algo.cases"
local models = require "spec.algo.models"

local algo = kpl.algo
local SPECIALS = { 0 / 0, -(0 / 0), math.huge, -math.huge, 0.0, -1 / math.huge, 2 ^ -149, -2 ^ -149 }

local function integers(lo, hi) return function(random) return math.floor(random:double(lo, hi + 1)) end end

local function reals(round)
  return function(random)
    return random:chance(0.3) and random:pick(SPECIALS) or round(random:double(-1, 1) * 2 ^ random:integer(-60, 60))
  end
end

local draws = {
  int8 = integers(-128, 127),
  uint16 = integers(0, 65535),
  int32 = integers(-2 ^ 31, 2 ^ 31 - 1),
  uint32 = integers(0, 2 ^ 32 - 1),
  int64 = integers(-2 ^ 52, 2 ^ 52),
  float = reals(support.bits.round_to_float),
  double = reals(function(x) return x end),
}

local function drawn(draw, n)
  local random = support.random(n)
  return support.list(n, function() return draw(random) end)
end

local function sorted(list, values, less)
  list.begin = 0
  if values then values.begin = 0 end
  models.sort_by_key(list, values, less)
  return list
end

describe("sort", function()
  for type, draw in pairs(draws) do
    it("orders " .. type .. " as plain Lua does, with NaN last and the zeros in their old order", function()
      for _, n in ipairs { 0, 1, 2, 33, 3840, 3841, support.size(7681, 4000) } do
        local list = drawn(draw, n)
        local keys = kpl.from_table(type, list)
        algo.sort(keys)
        cases.compare(sorted(list), keys:to_table(), n .. " keys")
      end
    end)
  end

  for _, type in ipairs { "int8", "uint32" } do
    it("orders enough " .. type .. " keys for several threads and tiles", function()
      local list = drawn(draws[type], support.size(100001, 46081))
      local keys = kpl.from_table(type, list)
      algo.sort(keys)
      table.sort(list)
      cases.compare(list, keys:to_table(), type)
    end)
  end

  it("orders keys that differ in only one digit", function()
    local keys = kpl.from_table("uint32", { 0x10300, 0x10100, 0x10200 })
    algo.sort(keys)
    assert.view_equal({ 0x10100, 0x10200, 0x10300 }, keys)
  end)

  it("puts NaN last under a comparison too", function()
    for _, n in ipairs { 15, 33, 4097, support.size(20000, 5000) } do
      local list = drawn(draws.double, n)
      local keys = kpl.from_table("double", list)
      algo.sort(keys, "x > y")
      cases.compare(sorted(list, nil, function(x, y) return x > y end), keys:to_table(), n .. " keys")
    end
  end)

  it("orders indices by a bound view", function()
    local order = kpl.from_table("int32", { 0, 1, 2, 3 })
    algo.sort(order, "weight(x) < weight(y)", { weight = kpl.from_table("double", { 0.5, 0.1, 0.9, 0.1 }) })
    assert.view_equal({ 1, 3, 0, 2 }, order)
  end)

  it("loses no element to a comparison that contradicts itself", function()
    local n = 20000
    local list = support.random(1):shuffle(support.list(n, function(index) return index end))
    local weights = drawn(draws.double, n)
    local order = kpl.from_table("int32", list)
    support.raises(function()
      algo.sort(order, "weight(x) < weight(y)", { weight = kpl.from_table("double", weights) })
    end, "not a consistent order")
    algo.sort(order)
    assert.view_equal(support.list(n, function(index) return index end), order)
  end)

  it("needs at most 1.1 times its input in extra memory", function()
    local n = support.size(2 ^ 20, 2 ^ 18)
    kpl.finalize()
    finally(kpl.finalize)
    local keys = kpl.view("uint32", n)
    kpl.configure { memory_limit = math.floor(2.1 * 4 * n) }
    algo.sort(keys)
    kpl.configure { memory_limit = 6 * n }
    keys[0] = 5
    support.raises(function() algo.sort(keys) end, "limit")
    assert.equal(5, keys[0])
  end)
end)

describe("sort_by_key", function()
  it("keeps the values of equal keys in order", function()
    for _, n in ipairs { 9216, 9217, support.size(150000, 20000) } do
      local list, places = drawn(integers(-300, 300), n), support.list(n, function(index) return index end)
      local keys, values = kpl.from_table("int32", list), kpl.from_table("int64", places)
      algo.sort_by_key(keys, values)
      cases.compare(sorted(list, places), keys:to_table(), "the keys")
      cases.compare(places, values:to_table(), "the values")
    end
  end)

  it("moves values that are too large for a GPU's scratch memory", function()
    local n, pair = 14001, kpl.struct("sort_pair", "int64_t key, place;")
    local list = drawn(draws.int8, n)
    local keys = kpl.from_table("int8", list)
    local values = kpl.from_table(pair, support.list(n, function(j) return { key = list[j + 1], place = j } end))
    algo.sort_by_key(keys, values)
    local found, before = keys:to_table(), { key = -129 }
    for j, value in ipairs(values:to_table()) do
      local follows = value.key > before.key or value.key == before.key and value.place > before.place
      if not (follows and value.key == found[j] and value.key == list[value.place + 1]) then error("at " .. j) end
      before = value
    end
  end)
end)
