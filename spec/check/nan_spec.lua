-- The check for a new NaN, which works on every space.
-- CI: hip

local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

local pair = kpl.struct("pair", "int32_t id; float part[2];")
local options = { checked = "nan", use = { kpl.library [[
  void divide(kpl_span_double s, int64_t k, double by) { kpl_at(s, k) /= by; }
]] } }

describe("the check for NaNs", function()
  --- Item 70 stores x(70) / x(70), in one of several ways.
  local function store(way, value)
    local x, y = kpl.view("x", "double", 300), kpl.view("y", "double", 300)
    kpl.deep_copy(x, 1)
    x[70] = value
    local args = {
      x = x, y = y, f = { y }, s = kpl.scatter(y), way = kpl.int32(way), q = kpl.list("q", "float", 300),
      p = kpl.view("p", pair, 300), z = kpl.view("z", "complex64", 300), h = kpl.view("h", "half", 300),
      exact = kpl.scatter(y, { max = 1 }),
    }
    return kpl.parallel_reduce("ratios", 300, args, [[
      double ratio = x(i) / x(i);
      pair made = { 1, { 0, (float)ratio } };
      if (way == 1) y(i) = ratio; // the first way
      if (way == 2) f[0](i) += ratio;
      if (way == 3) divide(kpl_slice(y, KPL_ALL), i, x(i));
      if (way == 4) p(i) = made;
      if (way == 5) z(i) *= kpl_complex(ratio, 1.0);
      if (way == 6) h(i) = ratio, h(i)++;
      if (way == 7) kpl_atomic_add(&y(i), ratio);
      if (way == 8) s(i) += ratio;
      if (way == 9) kpl_fill(kpl_subspan(y, i, i + 1), ratio);
      if (way == 10) kpl_push(q, ratio);
      if (way == 11) acc += ratio;
      if (way == 12) exact(i) += ratio;
    ]], options)
  end

  it("names the line, the element and the item of each kind of store, and the next launch works", function()
    raises(function() store(1, 0) end, "nan_spec.lua:", "ratios", "// the first way")
    for way, place in ipairs { "y", "y", "y", "p", "z", "h", "y", "y", "y" } do
      raises(function() store(way, 0) end, ("a NaN is stored in view '%s' at (70)"):format(place), "iteration (70)")
    end
    raises(function() store(10, 0) end, "a NaN is stored in list 'q'")
    raises(function() store(11, 0) end, "a NaN is stored", "iteration (70)")
    raises(function() store(12, 0) end, "a NaN is stored in view 'y' at (70)")
    assert.equal(300, store(11, 2))
  end)

  it("lets an item pass on a NaN that it has read", function()
    for way = 1, 11 do store(way, 0 / 0) end
    local x, sums = kpl.view("double", 300), kpl.view("double", 300)
    x[5] = 0 / 0
    kpl.parallel_scan(300, { x = x, sums = sums }, "if (final) sums(i) = acc; acc += x(i);", options)
    assert.view_equal({ 0, 0 / 0 }, sums:sub { 5, 7 })
  end)

  it("leaves each scatter with `max` its own sums", function()
    local a, b = kpl.view("double", 100000), kpl.view("float", 100000)
    local args = { a = kpl.scatter(a, { max = 1 }), b = kpl.scatter(b, { max = 2 }) }
    kpl.parallel_for(100, args, "a(99999 - i % 2) += 1; b(99999) -= 2;", options)
    assert.same({ 50, 50, 0, -200 }, { a[99998], a[99999], b[99998], b[99999] })
  end)

  it("takes a team for one item, whose members hand each other values", function()
    local m, y = kpl.view("double", { 3, 4 }), kpl.view("y", "double", 3)
    local function share()
      kpl.parallel_for(kpl.team(3, 4), { m = m, y = y }, [[
        double sum = kpl_team_sum(m(league_rank, team_rank));
        KPL_SINGLE { y(league_rank) = sum / sum; }
      ]], { checked = "nan", math = "contract" })
    end
    kpl.deep_copy(m, 1)
    m:set(0, 3, 0 / 0)
    share()
    m:set(1, 3, -3)
    raises(share, "view 'y' at (1)", "league_rank 1")
  end)

  it("is all that a GPU has beyond bounds, and it says so", function()
    if not kpl.space():is_gpu() then return pending "this space is a CPU" end
    local y = kpl.view("y", "double", 1)
    local function run(checked) kpl.parallel_for(1, { y = y }, "y(i) = y(i) / y(i);", { checked = checked }) end
    raises(function() run "races" end, "need a CPU space")
    raises(function() run "nan,init" end, "need a CPU space")
    raises(function() run "all" end, "a NaN")
  end)
end)
