-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local cases = require "spec.algo.cases"
local models = require "spec.algo.models"

local algo = kpl.algo
local BEGINS = { a = -3, b = 5, out = 11 }
local SIZES = { 0, 1, 2, 17, 256, 1001 }

local function view_of(type, range) return kpl.from_table(type, cases.elements(range), { begins = { range.begin } }) end

describe("gather and scatter", function()
  it("agree with plain Lua, in the views' own indices", function()
    for seed, n in ipairs(SIZES) do
      local operands, random = cases.operands(seed, n, BEGINS), support.random(seed)
      local a, out = view_of("double", operands.a), view_of("double", operands.out)
      local picks = random:integers(n, BEGINS.a, BEGINS.a + n - 1)
      picks.begin = 2
      assert.equal(models.gather(picks, operands.a, operands.out), algo.gather(view_of("int32", picks), a, out))
      cases.compare(operands.out, out:to_table(), "gathered")

      local places = random:shuffle(support.list(n, function(index) return BEGINS.out + 2 + index end))
      places.begin = 0
      models.scatter(operands.a, places, operands.out)
      algo.scatter(a, view_of("int32", places), out)
      cases.compare(operands.out, out:to_table(), "scattered")
    end
  end)

  it("run where their views live, and refuse views that no one space reaches", function()
    local indices = kpl.from_table("int32", { 1, 0 }, { space = "host" })
    local from, to = kpl.from_table("double", { 5, 6 }, { space = "host" }), kpl.view("double", 2, { space = "host" })
    algo.gather(indices, from, to)
    assert.view_equal({ 6, 5 }, to)
    if not kpl.space():is_gpu() then return end
    support.raises(function() algo.gather(kpl.space(), indices, from, to) end, "cannot reach", "host")
    support.raises(function() algo.gather(indices, from, kpl.view("double", 2)) end, "reach")
  end)

  it("name the first index that is out of range, and write nothing", function()
    local from, to = kpl.from_table("from", "double", { 1, 2, 3 }), kpl.view("to", "double", 3)
    local indices = kpl.from_table("picks", "int32", { 0, 3, -1 })
    support.raises(function() algo.gather(indices, from, to) end, "index 3", "position 1", '"picks"', "[0, 3)")
    indices[1] = 1
    support.raises(function() algo.scatter(from, indices, to) end, "index -1", "position 2", '"to"')
    support.raises(function() algo.gather(from, from, to) end, '"from"', "integer")
    assert.view_equal(0, to)
  end)
end)

for _, name in ipairs { "lower_bound", "upper_bound" } do
  describe(name, function()
    it("agrees with plain Lua, for one value and for a view of them", function()
      for _, n in ipairs(SIZES) do
        for seed = 0, 1 do
          local operands = cases.operands(seed, n, BEGINS)
          models.sort(operands.a)
          local a, out = view_of("double", operands.a), view_of("int32", operands.out)
          for _, value in ipairs { -9, 0, 2, 9, 0 / 0 } do
            assert.equal(models[name](operands.a, value), algo[name](a, value))
          end
          local past = models[name](operands.a, operands.b, operands.out)
          assert.equal(past, algo[name](a, view_of("double", operands.b), out))
          cases.compare(operands.out, out:to_table(), "the places", true)
        end
      end
    end)

    it("takes a comparison", function()
      local descending = kpl.from_table("double", { 9, 7, 7, 1, 0 / 0 })
      assert.equal(name == "lower_bound" and 1 or 3, algo[name](descending, 7, "x > y"))
      assert.equal(4, algo[name](descending, 0, "x > y"))
    end)

    it("refuses an output whose type cannot hold the indices", function()
      local a = kpl.view("double", 128)
      support.raises(function() algo[name](a, a, kpl.view("places", "int8", 128)) end, '"places"', "int8", "128")
    end)
  end)
end
