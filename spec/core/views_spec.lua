-- CI: cuda hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises, unpack = support.list, support.raises, support.unpack
local ALL = kpl.ALL

local function strides(v) return list(v:rank(), function(d) return v:stride(d) end) end
local function begins(v) return list(v:rank(), function(d) return (v:bounds(d)) end) end
local function grid(options) return kpl.from_table("grid", "int", { { 1, 2, 3 }, { 4, 5, 6 } }, options) end

describe("a new view", function()
  it("is zero and knows its facts, at every rank", function()
    local shape, size = {}, 1
    for rank = 0, 8 do
      local v = kpl.view("field", "double", shape)
      assert.same({ "field", "double", rank, size, shape }, { v:label(), v:type(), v:rank(), v:size(), v:shape() })
      assert.same({ "right", true }, { v:layout(), v:is_contiguous() })
      assert.view_equal(0, v)
      shape[rank + 1] = 2 + rank % 2
      size = size * shape[rank + 1]
    end
  end)

  it("is zero even in memory that another view has used", function()
    for _ = 1, 3 do
      local v = kpl.view("int", 5000)
      assert.view_equal(0, v)
      kpl.deep_copy(v, 77)
      v:free()
    end
  end)

  it("is labelled with the caller's line by default", function()
    local v, line = kpl.view("int", 1), debug.getinfo(1, "l").currentline
    assert.matches("views_spec%.lua:" .. line .. "$", v:label())
  end)

  it("takes a layout or strides", function()
    assert.same({ 12, 4, 1 }, strides(kpl.view("int", { 2, 3, 4 })))
    local left = kpl.view("int", { 2, 3, 4 }, { layout = "left" })
    assert.same({ "left", true, { 1, 2, 6 } }, { left:layout(), left:is_contiguous(), strides(left) })
    local padded = grid { strides = { 8, 2 } }
    assert.same({ "stride", false, { 8, 2 } }, { padded:layout(), padded:is_contiguous(), strides(padded) })
    assert.view_equal({ { 1, 2, 3 }, { 4, 5, 6 } }, padded)
  end)

  it("takes begins, or bounds that include the last index", function()
    local v = kpl.offset_view("int", { { -1, 3 }, { 5, 6 } })
    assert.same({ { 5, 2 }, { -1, 4 }, { 5, 7 } }, { v:shape(), { v:bounds(0) }, { v:bounds(1) } })
    assert.equal(6, grid { begins = { -5, 10 } }:get(-4, 12))
  end)

  it("may be empty", function()
    local v = kpl.view("int", { 2, 0, 3 })
    assert.same({ 0, { {}, {} } }, { v:size(), v:to_table() })
    assert.same({}, kpl.from_table("int", {}):to_table())
    raises(function() v:get(0, 0, 0) end)
  end)

  it("accepts the C spellings of types", function()
    local names = { int = "int32", unsigned = "uint32", size_t = "uint64", int64_t = "int64", uint8_t = "uint8" }
    for spelling, name in pairs(names) do assert.equal(name, kpl.view(spelling, 1):type()) end
  end)

  it("is refused, with the cause, for a wrong type, shape or option", function()
    raises(function() kpl.view("v", "real", 3) end, "real")
    raises(function() kpl.view("int", -3) end, "-3")
    raises(function() kpl.view("int", 2.5) end, "2.5")
    raises(function() kpl.view("int", { 1, 1, 1, 1, 1, 1, 1, 1, 1 }) end, "8")
    raises(function() kpl.view("int", 3, { layuot = "left" }) end, "layuot")
    raises(function() kpl.view("int", 3, { layout = "up" }) end, "up")
    raises(function() kpl.view("int", 3, { space = "disk" }) end, "disk")
    raises(function() kpl.view("int", { 3, 3 }, { strides = { 1 } }) end, "strides")
    raises(function() kpl.view("int", { 3, 3 }, { begins = { 1 } }) end, "begins")
    raises(function() kpl.offset_view("int", { { 5, 1 } }) end)
    raises(function() kpl.from_table("int", { { 1, 2 }, { 3 } }) end)
  end)

  it("is refused when its size overflows or cannot be had, and the next one works", function()
    raises(function() kpl.view("vast", "double", { 2 ^ 32, 2 ^ 32 }) end, "vast")
    raises(function() kpl.view("vast", "double", 2 ^ 62) end, "vast")
    raises(function() kpl.view("vast", "double", { 3, 3 }, { strides = { 2 ^ 62, 1 } }) end, "vast")
    raises(function() kpl.view("vast", "double", 2 ^ 50) end, "vast", "memory")
    assert.view_equal(0, kpl.view("double", 4))
  end)
end)

describe("an element", function()
  it("holds its type's whole range and nothing beyond", function()
    for _, bits in ipairs { 8, 16, 32 } do
      for name, lo in pairs { ["int" .. bits] = -2 ^ (bits - 1), ["uint" .. bits] = 0 } do
        local v, hi = kpl.view(name, 2), lo + 2 ^ bits - 1
        v[0], v[1] = lo, hi
        raises(function() v[0] = lo - 1 end, name)
        raises(function() v[1] = hi + 1 end, name)
        raises(function() v[1] = 0.5 end, "0.5")
        assert.same({ lo, hi }, v:to_table())
      end
    end
  end)

  it("keeps all 64 bits of an integer", function()
    local large = assert(load(jit and "return 0x7ffffffffffffff1LL" or "return 0x7ffffffffffffff1"))()
    assert.is_true(kpl.from_table("int64", { large })[0] == large)
    assert.is_true(kpl.from_table("uint64", { large })[0] == large)
    raises(function() kpl.from_table("int64", { 2 ^ 63 }) end, "int64")
  end)

  it("is rounded to float, or is a boolean", function()
    assert.equal(support.bits.round_to_float(0.1), kpl.from_table("float", { 0.1 })[0])
    assert.same({ true, false }, kpl.from_table("bool", { true, false }):to_table())
  end)

  it("is read and written by the view's own indices, which are checked", function()
    local v = grid { begins = { -1, 1 } }
    v:set(-1, 3, 30)
    assert.same({ 30, 4 }, { v:get(-1, 3), v:get(0, 1) })
    for _, index in ipairs { { -2, 1 }, { 1, 1 }, { 0, 0 }, { 0, 4 }, { 0 }, { 0, 1, 0 } } do
      raises(function() v:get(unpack(index)) end, "grid")
    end
    raises(function() v:set(0, 4, 9) end, "grid", "4")
    assert.view_equal({ { 1, 2, 30 }, { 4, 5, 6 } }, v)
  end)

  it("is the whole of a view of rank 0", function()
    local v = kpl.view("double", {})
    v:set(2.5)
    assert.same({ 2.5, 2.5 }, { v:get(), v:to_table() })
  end)
end)

describe("another view of the same memory", function()
  it("drops an index, restarts a pair at 0, and keeps the bounds of ALL", function()
    local v = grid { begins = { -1, 10 } }
    local row, part = v:sub(0, ALL), v:sub(ALL, { 10, 13, 2 })
    assert.same({ { 10 }, { 4, 5, 6 } }, { begins(row), row:to_table() })
    assert.same({ { -1, 0 }, { { 1, 3 }, { 4, 6 } } }, { begins(part), part:to_table() })
    part:set(0, 1, 60)
    assert.same({ 60, 60 }, { row[12], v:sub(0, 12):get() })
  end)

  it("is reshaped, transposed or rebased", function()
    local v = grid()
    assert.view_equal({ { 1, 2 }, { 3, 4 }, { 5, 6 } }, v:reshape { 3, 2 })
    assert.view_equal({ { 1, 4 }, { 2, 5 }, { 3, 6 } }, v:transpose())
    assert.equal("left", v:transpose():layout())
    assert.same({ 4, 2, 3 }, kpl.view("int", { 2, 3, 4 }):transpose { 2, 0, 1 }:shape())
    assert.equal(6, kpl.offset_view(v, { 7, -7 }):get(8, -5))
    assert.same({ 0, 0 }, begins(kpl.offset_view(v, { 7, -7 }):zero_based()))
  end)

  it("is equal if only its begins differ", function()
    local v = grid()
    assert.is_true(v == kpl.offset_view(v, { 1, 1 }) and v == v:sub(ALL, ALL) and v == v:transpose():transpose())
    assert.is_false(v == grid() or v == v:transpose() or v == v:sub(ALL, { 0, 2 }))
  end)

  it("is refused when it would reach outside", function()
    local v = grid()
    for _, pick in ipairs { 3, -1, { 0, 4 }, { 2, 1 }, { 0, 3, 0 } } do
      raises(function() v:sub(ALL, pick) end, "grid")
    end
    raises(function() v:sub(ALL) end, "grid")
    raises(function() v:reshape { 4, 2 } end, "grid")
    raises(function() v:sub(ALL, { 0, 2 }):reshape { 4 } end, "grid")
    raises(function() v:transpose { 0, 0 } end, "grid")
    raises(function() v:extent(2) end, "grid")
  end)

  it("outlives the handle that it came from, which raises once it is freed", function()
    local v = grid()
    local row = v:sub(1, ALL)
    v:free()
    raises(function() v:get(0, 0) end, "freed")
    raises(function() kpl.deep_copy(v, 0) end, "freed")
    assert.view_equal({ 4, 5, 6 }, row)
  end)
end)

describe("mirrors and resizing", function()
  it("make a host view of the same bounds, and copy only when asked", function()
    local v = grid { begins = { -1, 1 } }
    local mirror, copy = kpl.create_mirror(v), kpl.create_mirror_view_and_copy(v)
    assert.same({ "host", { -1, 1 }, false }, { mirror:memory(), begins(mirror), mirror == v })
    assert.view_equal(0, mirror)
    assert.same({ "host", { -1, 1 }, v:to_table() }, { copy:memory(), begins(copy), copy:to_table() })
    assert.equal(v:memory() == "host", kpl.create_mirror_view(v) == v)
    local back = kpl.create_mirror_view_and_copy(copy, "device")
    assert.same({ v:memory(), v:to_table() }, { back:memory(), back:to_table() })
  end)

  it("can be freed without freeing the original", function()
    local v = grid()
    local values = v:to_table()
    kpl.create_mirror_view(v):free()
    kpl.create_mirror_view_and_copy(v):free()
    assert.same(values, v:to_table())
  end)

  it("keep the common elements, and leave the old view alone", function()
    local v = grid()
    assert.view_equal({ { 1, 2 }, { 4, 5 }, { 0, 0 } }, kpl.resize(v, { 3, 2 }))
    assert.view_equal({ { 1, 2, 3 }, { 4, 5, 6 } }, v)
    raises(function() kpl.resize(v, 6) end, "grid")
  end)
end)

describe("raw memory", function()
  it("is seen through the views that wrap it", function()
    local pointer = kpl.malloc("raw", 24)
    local flat = kpl.wrap(pointer, "int", 6, { space = "device" })
    kpl.deep_copy(kpl.wrap(pointer, "int", { 2, 3 }, { space = "device" }), grid())
    assert.same({ pointer, { 1, 2, 3, 4, 5, 6 } }, { flat:data(), flat:to_table() })
    raises(function() kpl.wrap(pointer, "int", 6, {}) end, "space")
    assert.equal("mine", kpl.wrap("mine", pointer, "int", 6, { space = "device" }):label())
    assert.matches("views_spec.lua:", kpl.wrap(nil, pointer, "int", 6, { space = "device" }):label())
    raises(function() kpl.wrap("mine", "int", 6, { space = "device" }) end, "the pointer")
    kpl.free(pointer)
    raises(function() kpl.free(pointer) end)
  end)

  it("is freed only if kpl.malloc made it", function()
    local v = grid()
    raises(function() kpl.free(v:data()) end, "malloc")
    assert.equal(6, v:get(1, 2))
  end)
end)

describe("printing a view", function()
  it("shows its label, type, memory and values", function()
    local v = grid { begins = { -7, 0 } }
    for _, word in ipairs { "grid", "int32", v:memory(), "-7", "4,? +5,? +6" } do assert.matches(word, tostring(v)) end
  end)

  it("abridges a large one", function()
    local v = kpl.view("int", 1e5)
    v[1e5 - 1] = 4321
    assert.matches("%.%.%..*4321", tostring(v))
    assert.is_true(#tostring(v) < 300)
  end)
end)
