-- CI: hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises, shell = support.raises, support.shell

local checked = { checked = true }

--- "checked_spec.lua:N:", for the line of this file that holds `text`.
local function line_of(text)
  local source = support.files.read "spec/core/checked_spec.lua"
  return ("checked_spec.lua:%d:"):format(select(2, source:sub(1, source:find(text, 1, true)):gsub("\n", "")) + 1)
end

describe("checked mode", function()
  local function poke(v, row, column)
    kpl.parallel_for("poke", kpl.range(0, 500), { v = v, row = kpl.int64(row), column = kpl.int64(column) }, [[
      if (i != 321) return;
      v(row, column) = 1;
    ]], checked)
  end

  it("names the kernel, view, index, bounds, iteration and Lua line, and the next kernel works", function()
    local v = kpl.offset_view("grid", "int", { { -2, 6 }, { 10, 13 } })
    raises(function() poke(v, 0, 77) end, "poke", "grid", "77", "10", "14", "321", line_of "v(row, column) = 1;")
    poke(v, -2, 13)
    assert.equal(1, v:get(-2, 13))
  end)

  it("checks each dimension, and touches no memory for a bad index", function()
    local whole = kpl.offset_view("grid", "int", { { -2, 6 }, { 10, 13 } })
    local v = kpl.offset_view(whole:sub({ -1, 6 }, { 11, 13 }), { -1, 11 })
    for _, index in ipairs { { -2, 11 }, { 6, 11 }, { 0, 10 }, { 0, 13 }, { 2 ^ 32, 11 }, { 0, -2 ^ 52 } } do
      raises(function() poke(v, index[1], index[2]) end, "grid")
    end
    assert.view_equal(0, whole)
  end)

  it("checks spans, refs, scratch and assertions, in bodies and libraries", function()
    local use = { kpl.library [[
      double peek(kpl_ref2_double m, int64_t j) { return kpl_at(m, 0, j); }
    ]] }
    local function run(way)
      local args = { m = kpl.view("matrix", "double", { 3, 4 }), tile = kpl.scratch("double", 5), way = kpl.int32(way) }
      return kpl.parallel_reduce("ways", kpl.team(3, 2), args, [[
        auto row = kpl_slice(m, way == 1 ? 33 : league_rank, KPL_ALL);
        acc += kpl_at(row, way == 2 ? 44 : 3);
        acc += kpl_len(kpl_subspan(row, 1, way == 3 ? 55 : 4));
        acc += peek(kpl_ref(m), way == 4 ? 66 : 3);
        tile(way == 5 ? 77 : team_rank) = 1;
        kpl_team_barrier();
        kpl_assert(way != 6 || league_rank < 2);
        acc += kpl_end(m, way == 7 ? 2 : 1) - kpl_extent(m, 1);
      ]], { checked = true, use = use })
    end
    raises(function() run(1) end, "ways", "matrix", "33", line_of "way == 1 ?")
    raises(function() run(2) end, "ways", "matrix", "44", line_of "way == 2 ?")
    raises(function() run(3) end, "ways", "matrix", "55", line_of "way == 3 ?")
    raises(function() run(4) end, "ways", "matrix", "66", line_of "double peek")
    raises(function() run(5) end, "ways", "tile", "77", line_of "way == 5 ?")
    raises(function() run(6) end, "ways", "league_rank < 2", line_of "kpl_assert(way")
    raises(function() run(7) end, "ways", "dimension 2", "[0, 2)", line_of "way == 7 ?")
    assert.equal(3 * 2 * 3, run(0))
  end)

  it("lets a kernel sort and search", function()
    local v = kpl.from_table("int", { { 3, 1, 2 }, { 6, 5, 4 } })
    kpl.parallel_for(kpl.team(1, 2), { v = v }, [[
      KPL_SINGLE kpl_sort(kpl_slice(v, 0, KPL_ALL));
      kpl_team_sort(kpl_slice(v, 1, KPL_ALL));
      kpl_assert(kpl_lower_bound(kpl_slice(v, 1, KPL_ALL), 5) == 1);
    ]], checked)
    assert.view_equal({ { 1, 2, 3 }, { 4, 5, 6 } }, v)
  end)

  it("gives every index of an mdrange's iteration", function()
    local v = kpl.view("plane", "double", { 400, 30 })
    local body = "acc += v(i, j + (i == 345 && j == 29));"
    raises(function() kpl.parallel_reduce(kpl.mdrange(v), { v = v }, body, checked) end, "plane", "345", "29", "30")
  end)

  it("stops a scan whose every index is bad, and an atomic", function()
    local function run(n)
      local args = { x = kpl.view("short", "int", n), count = kpl.view("count", "int", 1) }
      local body = "acc += 1 + x(i); if (final) kpl_atomic_add(&count(kpl_size(x) == 20001), 1);"
      return kpl.parallel_scan(20000, args, body, { checked = true, total = true })
    end
    raises(function() run(0) end, "short")
    raises(function() run(20001) end, "count")
    assert.equal(20000, run(20000))
  end)

  it("reports a fault in a graph when it is replayed", function()
    local v = kpl.offset_view("grid", "int", { { -2, 6 }, { 10, 13 } })
    local graph = kpl.graph(function() poke(v, 0, 77) end)
    raises(function() graph:launch() end, "poke", "grid", "77")
    poke(v, 0, 10)
    assert.equal(1, v:get(0, 10))
  end)

  it("is off by default, and a launch may overrule the setting", function()
    finally(kpl.finalize)
    local function run(options) return kpl.parallel_reduce(3, {}, "kpl_assert(i < 0); acc += 1;", options) end
    assert.equal(3, run())
    kpl.configure { checked = true }
    raises(run, "i < 0")
    assert.equal(3, run { checked = false })
  end)
end)

describe("an unchecked crash", function()
  it("makes the command name the kernel and suggest --checked", function()
    if support.sanitized then return pending "the sanitizer takes the signal" end
    local result = shell.script [=[
      local kpl = require "kpl"
      kpl.parallel_for("runaway", 1, { v = kpl.view("double", 1), far = kpl.int64(2 ^ 43) }, "(&v(0))[far] = 1;")
      kpl.fence()
    ]=]
    assert.not_equal(0, result.status)
    assert.matches("runaway", result.stderr)
    assert.matches("--checked", result.stderr, 1, true)
  end)
end)
