-- The order of a sum along a dimension, against docs/same-bits.md written out in Lua. Between them the shapes and
-- layouts reach every kernel of every space.
-- CI: hip no-luajit

local kpl = require "kpl"
local support = require "spec.support"

local function chunk_sum(terms, first, last)
  local lanes = support.list(16, function() return 0.0 end)
  for k = first, last do lanes[(k - first) % 16 + 1] = lanes[(k - first) % 16 + 1] + terms[k] end
  for _, half in ipairs { 8, 4, 2, 1 } do
    for l = 1, half do lanes[l] = lanes[l] + lanes[l + half] end
  end
  return lanes[1]
end

local function line_sum(terms)
  local chunks = {}
  for first = 1, #terms, 256 do chunks[#chunks + 1] = chunk_sum(terms, first, math.min(first + 255, #terms)) end
  return #chunks == 1 and chunks[1] or line_sum(chunks)
end

local random = support.random(22)
local function rough() return random:double(-1, 1) * 10 ^ random:integer(-4, 4) end

describe("a sum along a dimension keeps its order in both layouts,", function()
  local cases = { { 40, 11 }, { 9, 17 }, { 1100, 70 }, { 13, 256 }, { 19, 700 }, { 3, 5000 }, { 1, 65536 + 600 } }
  for _, case in ipairs(cases) do
    local lines, length = case[1], case[2]
    it(("for %d lines of %d"):format(lines, length), function()
      local terms = support.list(lines, function() return support.list(length, rough) end)
      local expected = support.list(lines, function(n) return line_sum(terms[n + 1]) end)
      for _, layout in ipairs { "right", "left" } do
        assert.same(expected, kpl.from_table("double", terms, { layout = layout }):sum(1):to_table())
      end
    end)
  end
end)

describe("a sum of all the elements", function()
  it("has the order of a parallel_reduce over them, row by row", function()
    local terms = support.list(30, function() return support.list(50, rough) end)
    local flat = kpl.from_table("double", terms):reshape(30 * 50)
    local expected = kpl.parallel_reduce(30 * 50, { x = flat }, "acc += x(i);")
    for _, layout in ipairs { "right", "left" } do
      assert.equal(expected, kpl.from_table("double", terms, { layout = layout }):sum())
    end
  end)
end)
