-- Struct fields as C spells them, and the layout that the engine and each compiler give them.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

describe("a struct", function()
  it("is laid out by kernels as Lua reads it, with earlier structs, nested arrays and C's spellings", function()
    kpl.struct("part", "double superseded;")
    kpl.struct("part", "bool on; short n[3] /* padding follows */; float x")
    local whole = kpl.struct("whole", [[
      char c; struct part part, more[2]; // a field may have its type's name
      unsigned long long big; uint8 grid[2][3]; long whole;
    ]])
    local view = kpl.view(whole, 2)
    kpl.parallel_for(2, { v = view }, [[
      whole w = v(i);
      w.c = -3, w.part.on = true, w.more[1].n[2] = 7, w.more[1].x = 0.5f, w.big = 9, w.grid[1][0] = 200;
      w.whole = sizeof(whole) * 100 + sizeof(part);
      v(i) = w;
    ]])
    local blank = { on = false, n = { 0, 0, 0 }, x = 0 }
    assert.same({
      c = -3,
      part = { on = true, n = { 0, 0, 0 }, x = 0 },
      more = { blank, { on = false, n = { 0, 0, 7 }, x = 0.5 } },
      big = 9,
      grid = { { 0, 0, 0 }, { 200, 0, 0 } },
      whole = 6412,
    }, view[1])
  end)

  it("is one type for one definition, and another for another copy hook", function()
    local plain = kpl.struct("cell", "int a, b;")
    assert.equal(plain, kpl.struct("cell", " int32_t a;\nint32 b"))
    assert.are_not.equal(plain, kpl.struct("cell", "int a, b;", { copy = "self = other;" }))
    assert.are_not.equal(plain, kpl.struct("other_cell", "int a, b;"))
  end)

  it("refuses what C and C++ would not both take", function()
    for fields, cause in pairs {
      ["double class;"] = "keyword of C++",
      ["double for;"] = "keyword of C",
      ["double kpl_x;"] = "reserved",
      ["double 2x;"] = "digit",
      ["long double x;"] = "'long double'",
      ["int x : 3;"] = "bit-field",
      ["int x[010];"] = "decimal",
      ["int x y;"] = "expected ',' or ';' at 'y;'",
      ["int " .. ("x"):rep(64)] = "limit of 63",
    } do
      raises(function() kpl.struct("odd", fields) end, "struct 'odd'", cause)
    end
  end)
end)
