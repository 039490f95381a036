-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

describe("a struct", function()
  local particle = kpl.struct("particle", "bool alive; double pos[3], mass; int8_t spin[2][2]; int32_t id;")
  local function sample(id)
    return { alive = id % 2 == 0, pos = { id, 0.5, -id }, mass = id / 4, spin = { { 1, 2 }, { 3, -4 } }, id = id }
  end

  it("starts at zero, and goes to and from Lua as a table", function()
    local v = kpl.view(particle, 2)
    v[1] = sample(6)
    local zero = { alive = false, pos = { 0, 0, 0 }, mass = 0, spin = { { 0, 0 }, { 0, 0 } }, id = 0 }
    assert.view_equal({ zero, sample(6) }, v)
    assert.view_equal(list(5, sample), kpl.from_table(particle, list(5, sample)))
  end)

  it("has the same fields in a kernel, as an element, a scalar or a constant", function()
    local v = kpl.from_table(particle, list(300, sample))
    local args = { v = v, push = kpl.cast(particle, sample(8)), fixed = kpl.const(kpl.cast(particle, sample(2))) }
    kpl.parallel_for(300, args, [[
      particle p = v(i);
      p.pos[0] += push.pos[0];
      p.pos[2] += push.pos[2];
      p.mass += fixed.mass * -fixed.spin[1][1];
      v(i) = p;
      v(i).id += push.id * push.alive;
    ]])
    assert.view_equal(list(300, function(i) return sample(i + 8) end), v)
  end)

  it("is copied and filled whole, with any strides", function()
    local v = kpl.view(particle, 5)
    kpl.deep_copy(v, sample(9))
    kpl.deep_copy(v:sub { 0, 5, 2 }, kpl.from_table(particle, list(3, sample)))
    assert.view_equal({ sample(0), sample(9), sample(1), sample(9), sample(2) }, v)
  end)

  it("refuses a value with a wrong field, and keeps the old one", function()
    local v = kpl.from_table(particle, { sample(1) })
    for field, value in pairs { charge = 1, pos = { 1, 2, 3, 4 }, id = 0.5, mass = "heavy" } do
      local wrong = sample(2)
      wrong[field] = value
      raises(function() v[0] = wrong end, field)
    end
    assert.same(sample(1), v[0])
  end)

  it("is refused, with the cause, if it is malformed", function()
    for fields, word in pairs {
      [""] = "field", ["real x;"] = "real", ["int twice, twice;"] = "twice", ["int a[0];"] = "0", ["int a[n];"] = "a",
      ["double *p;"] = "*", ["int a b;"] = "b", ["int for;"] = "for", ["int a[2;"] = "]",
    } do
      raises(function() kpl.struct("broken", fields) end, "broken", word)
    end
    raises(function() kpl.struct("two words", "int a;") end, "two words")
    raises(function() kpl.struct("double", "int a;") end, "double")
  end)

  it("cannot meet another of its name in one kernel", function()
    local args = { a = kpl.view(particle, 1), b = kpl.view(kpl.struct("particle", "int id;"), 1) }
    raises(function() kpl.parallel_for(1, args, "a(i).id = b(i).id;") end, "particle")
  end)
end)
