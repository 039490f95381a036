-- CI: hip no-luajit

local kpl = require "kpl"
local support = require "spec.support"

local algo = kpl.algo

describe("algorithms on structs", function()
  local item = kpl.struct("item", "int8_t key; double weight[2]; bool on_gpu;", {
    copy = "self = other; self.key += 1; self.on_gpu = KPL_ON_GPU;",
  })
  local function make(key, weight) return { key = key, weight = { weight, 0 }, on_gpu = false } end
  local function hooked(key, weight) return { key = key + 1, weight = { weight, 0 }, on_gpu = kpl.space():is_gpu() } end
  local function items() return kpl.from_table("items", item, { make(3, 1), make(3, 1), make(1, 2), make(3, 4) }) end

  it("compare field by field", function()
    local v = items()
    v[1] = { key = 3, weight = { 1, -1 / math.huge }, on_gpu = false }
    assert.equal(2, algo.count(v, make(3, 1)))
    assert.equal(3, algo.unique(v))
    assert.view_equal({ make(3, 1), make(1, 2), make(3, 4) }, v:sub { 0, 3 })
  end)

  it("sort stably by a comparison, and follow their keys", function()
    local v = items()
    algo.sort(v, "x.key < y.key")
    assert.view_equal({ make(1, 2), make(3, 1), make(3, 1), make(3, 4) }, v)
    algo.sort_by_key(kpl.from_table("int32", { 4, 3, 2, 1 }), v)
    assert.view_equal({ make(3, 4), make(3, 1), make(3, 1), make(1, 2) }, v)
  end)

  it("reduce to a number or to a struct", function()
    assert.equal(8.5, algo.transform_reduce(items(), 0.5, "x + y", "x.weight[0]"))
    assert.same(make(1, 2), algo.reduce(items(), make(9, 0), "y.key < x.key ? y : x"))
  end)

  it("ask for an expression where there is no default", function()
    support.raises(function() algo.sort(items()) end, '"items"', "no order")
    support.raises(function() algo.reduce(items()) end, "item", "no sum")
    support.raises(function() algo.sequence(items()) end, '"items"', "not numbers")
    support.raises(function() algo.copy(items(), kpl.view("plain", "double", 4)) end, '"items"', '"plain"', "types")
  end)

  it("run the copy hook only in the uninitialized ones", function()
    local v = kpl.view(item, 3)
    algo.fill(v, make(5, 6))
    assert.equal(1, algo.uninitialized_fill_n(v, 1, make(7, 8)))
    assert.equal(1, algo.uninitialized_copy(v:sub { 1, 2 }, v:sub { 2, 3 }))
    assert.view_equal({ hooked(7, 8), make(5, 6), hooked(5, 6) }, v)
  end)

  it("work inside a kernel, hook included", function()
    local v, out, found = items(), kpl.view(item, 6), kpl.view("int64", 3)
    kpl.parallel_for(kpl.team(1, 3), { v = v, out = out, found = found, model = kpl.cast(item, make(3, 1)) }, [[
      auto all = kpl_slice(v, KPL_ALL);
      auto to = kpl_slice(out, KPL_ALL);
      const int64_t equals = kpl_team_count(all, model);
      const item least = kpl_team_reduce(all, model, x, y, y.key < x.key ? y : x);
      kpl_team_inclusive_scan(all, to, x, y, y.weight[0] > x.weight[0] ? y : x);
      kpl_team_uninitialized_fill(kpl_subspan(to, 4, 5), least);
      KPL_SINGLE {
        kpl_uninitialized_copy_n(all, 1, kpl_subspan(to, 5, 6));
        found(0) = equals, found(1) = kpl_find(all, least), found(2) = kpl_unique(all);
      }
    ]])
    assert.view_equal({ 2, 2, 3 }, found)
    assert.view_equal({ make(3, 1), make(3, 1), make(1, 2), make(3, 4), hooked(1, 2), hooked(3, 1) }, out)
  end)

  it("compact structs too large for on-chip memory", function()
    local large = kpl.struct("large", "int32_t id, bulk[500];")
    local v = kpl.view(large, 70)
    algo.for_each(v, "x.id = x.bulk[499] = (int32_t)i")
    assert.equal(35, algo.remove_if(v, "x.id % 2 == 0"))
    assert.same({ 69, 69, 1 }, { v[34].id, v[34].bulk[500], v[0].id })
  end)
end)

describe("algorithms on numbers", function()
  it("sum narrow integers without wrapping, unless the start has a type", function()
    local bytes = kpl.from_table("uint8", { 200, 100, 50 })
    assert.equal(351, algo.reduce(bytes, 1))
    assert.equal(95, algo.reduce(bytes, kpl.uint8(1)))
    assert.equal(2, algo.reduce(kpl.from_table("bool", { true, false, true })))
  end)

  it("find the extremes of signed and unsigned integers", function()
    local signed = kpl.from_table("int16", { 5, -32768, 32767, -32768, 32767 })
    assert.same({ 1, 4 }, { algo.minmax_element(signed) })
    assert.equal(2, algo.max_element(signed))
    assert.equal(0, algo.max_element(kpl.view("uint64", 300)))
  end)

  it("convert between types as C does", function()
    local out = kpl.view("int16", 3)
    algo.copy(kpl.from_table("double", { 1.9, -2.9, 3 }), out)
    assert.view_equal({ 1, -2, 3 }, out)
  end)

  it("compact bytes across tiles", function()
    local list = support.random(3):integers(support.size(140000, 20000), -128, 127)
    local v, kept = kpl.from_table("int8", list), {}
    for _, x in ipairs(list) do kept[#kept + 1] = x >= 0 and x or nil end
    assert.view_equal(kept, v:sub { 0, algo.remove_if(v, "x < 0") })
  end)

  it("give the bits of a parallel_reduce for a sum", function()
    local v = kpl.from_table("double", support.random(4):doubles(5000))
    assert.equal(kpl.parallel_reduce(5000, { x = v }, "acc += x(i);"), algo.reduce(v, 0, "x + y"))
  end)

  it("nest inside a kernel, and take an offset view for a span", function()
    local v, found = kpl.from_table("int32", { 4, 1, 4, 2, 4 }, { begins = { -2 } }), kpl.view("double", 4)
    kpl.parallel_for(kpl.team(1), { x = v, found = found }, [[
      const int64_t repeated = kpl_team_count_if(x, e, kpl_count(x, e) > 1);
      const int64_t place = kpl_team_find(x, kpl_team_count(x, kpl_count(x, 2)));
      const double halves = kpl_team_transform_reduce(x, 0, a, b, a + b, x, x / 2.0);
      kpl_team_exclusive_scan(x, x);
      KPL_SINGLE { found(0) = repeated, found(1) = place, found(2) = halves, found(3) = x(2); }
    ]])
    assert.view_equal({ 3, 1, 7.5, 11 }, found)
  end)

  it("count in teams of the automatic size, and evaluate each argument once", function()
    local columns = 3001
    local rows = support.list(3, function(row) return support.random(row):integers(columns, 0, 3) end)
    local expected = support.list(3, function(row)
      local count = 0
      for _, x in ipairs(rows[row + 1]) do count = count + (x == row and 1 or 0) end
      return count
    end)
    local counts = kpl.view("int64", 3)
    kpl.parallel_for(kpl.team(3), { data = kpl.from_table("int32", rows), counts = counts }, [[
      int64_t row = league_rank, wanted = league_rank;
      const int64_t found = kpl_team_count(kpl_slice(data, row++, KPL_ALL), wanted++);
      KPL_SINGLE { counts(league_rank) = row == league_rank + 1 && wanted == row ? found : -1; }
    ]])
    assert.view_equal(expected, counts)
  end)
end)
