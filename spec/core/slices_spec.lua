-- Slices of several dimensions, spans over arrays, sorting inside a kernel, and ranges with a step.
-- CI: hip no-luajit

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

local random = support.random(31)

describe("a slice with several KPL_ALL", function()
  local a = kpl.offset_view("cube", "int", { { 1, 2 }, { -1, 1 }, { 0, 3 }, { 5, 6 } })
  kpl.parallel_for(kpl.mdrange(a), { a = a }, "a(i, j, k, l) = 1000 * i + 100 * (j + 1) + 10 * k + l;")
  local library = kpl.library [[
    int corner(kpl_ref2_int32 m) { return kpl_at(kpl_slice(m, kpl_end(m, 0) - 1, KPL_ALL), 1) + kpl_begin(m, 0); }
  ]]
  local body = [[
    auto box = kpl_slice(a, KPL_ALL, KPL_ALL, k, KPL_ALL);
    acc[0] = kpl_at(box, 1, 0, 1);
    acc[1] = corner(kpl_slice(box, 0, KPL_ALL, KPL_ALL));
    acc[2] = kpl_size(box) * 10 + kpl_extent(box, 1);
    acc[3] = kpl_at(box, last, 0, 0);
  ]]
  local function read(k, last, checked)
    return kpl.parallel_reduce(1, { a = a, k = kpl.int32(k), last = kpl.int32(last) }, body,
      kpl.array(kpl.sum "int", 4), { use = { library }, checked = checked })
  end

  it("is a ref, numbered from 0, that can be sliced again", function()
    for _, checked in ipairs { false, true } do assert.same({ 2026, 1226, 123, 2025 }, read(2, 1, checked)) end
  end)

  it("is checked", function()
    raises(function() read(4, 1, true) end, "index (KPL_ALL, KPL_ALL, 4, KPL_ALL) is out of bounds for view 'cube'")
    raises(function() read(2, 2, true) end, "index (2, 0, 0) is out of bounds for a slice of view 'cube'")
  end)
end)

describe("a span over an array", function()
  it("goes wherever a span does", function()
    assert.equal(3275, kpl.parallel_reduce(1, { w = { 1, 2, 2, 2, 9 } }, [[
      int own[] = {7, 3, 9, 5};
      kpl_sort(kpl_span(own, 3));
      kpl_span_double table = kpl_span(w, kpl_len(w));
      kpl_sort(kpl_span(&own[1], 3), a, b, a > b);
      acc += 1000 * own[0] + 100 * (kpl_lower_bound(table, 2) + kpl_lower_bound(table, 1.5)) + 10 * own[2] +
             kpl_upper_bound(table, 2) + kpl_upper_bound(table, 1) + kpl_lower_bound(kpl_span(own, 0), 1);
    ]]))
  end)

  it("is checked", function()
    raises(function() kpl.parallel_for(1, {}, "char c[4]; kpl_at(kpl_span(c, 3), 3) = 0;", { checked = true }) end,
      "index (3) is out of bounds for a span over an array, which is [0, 3)")
  end)
end)

describe("a sort inside a kernel is stable, and puts NaN last", function()
  local lengths = { 0, 1, 2, 15, 16, 17, 33, 100, 256, 777 }
  local rows = list(#lengths, function(row)
    local largest = row % 2 == 0 and 9 or 999
    return list(777, function() return random:chance(0.03) and 0 / 0 or random:integer(0, largest) end)
  end)

  local function check(run)
    local args = { length = kpl.from_table("int", lengths), places = kpl.view("int", { #lengths, 777 }) }
    args.keys, args.alone = kpl.from_table("float", rows), kpl.from_table("float", rows)
    kpl.parallel_for(kpl.mdrange(args.places), args, "places(i, j) = j;")
    run(args)
    for row, length in ipairs(lengths) do
      local function key(place) return rows[row][place + 1] end
      local function rank(place) return key(place) == key(place) and key(place) or math.huge end
      local order = list(length, function(n) return n end)
      table.sort(order, function(p, q) return rank(p) < rank(q) or rank(p) == rank(q) and p < q end)
      for place = length, 776 do order[place + 1] = place end
      assert.view_equal(order, args.places:sub(row - 1, kpl.ALL))
      for _, view in ipairs { args.keys, args.alone } do
        assert.view_equal(list(777, function(n) return key(order[n + 1]) end), view:sub(row - 1, kpl.ALL))
      end
    end
  end

  local body = [[
    #define ROW(v) kpl_subspan(kpl_slice(v, INDEX, KPL_ALL), 0, length(INDEX))
    kpl_WHOsort_by_key(ROW(keys), ROW(places));
    kpl_WHOsort(ROW(alone));
  ]]

  it("by one thread", function()
    check(function(args) kpl.parallel_for(#lengths, args, (body:gsub("INDEX", "i"):gsub("WHO", ""))) end)
  end)

  for _, teams in ipairs { kpl.team(#lengths), kpl.team(#lengths, 21, { vector_length = 2 }) } do
    it("by a " .. tostring(teams), function()
      check(function(args) kpl.parallel_for(teams, args, (body:gsub("INDEX", "league_rank"):gsub("WHO", "team_"))) end)
    end)
  end
end)

describe("a range with a step", function()
  it("has the indices of Lua's own loop, in order", function()
    for _ = 1, 30 do
      local lo, step = random:integer(-50, 50), random:pick { -7, -2, -1, 1, 3, 1000 }
      local hi, indices, total = lo + random:integer(0, 3000) * (step < 0 and -1 or 1), {}, 0
      for i = lo, hi + (step < 0 and 1 or -1), step do indices[#indices + 1], total = i, total + i end
      local range, seen, out = kpl.range(lo, hi, { step = step }), kpl.view("int", {}), kpl.view("int", #indices)
      kpl.parallel_for(range, { seen = seen }, "kpl_atomic_add(&seen(), i);")
      kpl.parallel_scan(range, { out = out }, "if (final) out(acc) = i; acc++;", kpl.sum "int")
      assert.same({ total, total }, { seen:get(), kpl.parallel_reduce(range, {}, "acc += i;") })
      assert.same(indices, out:to_table())
    end
  end)

  it("draws by its index", function()
    local function draws(range)
      local x = kpl.view("double", 10)
      kpl.parallel_for(range, { x = x, rng = kpl.random_pool(4) }, "x(i) = kpl_rand_double(rng);")
      return x:sub { 1, 10, 2 }
    end
    assert.view_equal(draws(10), draws(kpl.range(9, -1, { step = -2 })))
  end)

  it("names the cause of a mistake", function()
    raises(function() kpl.range(0, 9, { step = 0 }) end, "step must not be zero")
    raises(function() kpl.range(0, 9, { step = -1 }) end, "ends before it starts: its step is -1")
    raises(function() kpl.parallel_for(kpl.range(4, -9, { step = -3 }), { x = kpl.view("int", 5) }, "x(i) = 1;") end,
      "index (-8) is out of bounds")
  end)
end)
