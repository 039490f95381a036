-- Lists, hash maps and dual views.
-- CI: cuda hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

local random = support.random(23)

local function fails(launch, ...)
  raises(function()
    launch()
    kpl.fence()
  end, ...)
end

local function sorted(view)
  local items = view:to_table()
  table.sort(items)
  return items
end

describe("a list", function()
  local function push_odd(q, x)
    kpl.parallel_for("odd", x:size(), { q = q, x = x }, "if (x(i) % 2) kpl_push(q, x(i));")
  end

  it("holds what plain Lua keeps", function()
    local q = kpl.list("int", 3000)
    for _, count in ipairs { 0, 1, 77, 3000 } do
      local items, odd = random:integers(count, 0, 999), {}
      for _, item in ipairs(items) do odd[#odd + 1] = item % 2 == 1 and item or nil end
      table.sort(odd)
      q:clear()
      push_odd(q, count > 0 and kpl.from_table("int", items) or kpl.view("int", 0))
      assert.equal(#odd, q:size())
      assert.same(odd, sorted(q:view()))
    end
  end)

  it("says how much room it needs, and keeps its items when it grows", function()
    local q, ones = kpl.list("hits", "int", 10), kpl.view("int", 2500)
    kpl.deep_copy(ones, 1)
    fails(function() push_odd(q, ones) end,
      "kernel 'odd': list 'hits' is full: it has room for 10, and needs room for 2500")
    assert.equal(10, q:size())
    q:reserve(2510)
    q:reserve(5)
    push_odd(q, ones)
    assert.same({ 2510, 2510 }, { q:size(), q:capacity() })
    assert.view_equal(1, q:view())
  end)

  it("is a range over the items that it has when a launch starts, in a graph too", function()
    local node = kpl.struct("node", "int id, depth;")
    local q, visits = kpl.list(node, 5000), kpl.view("int", 4096)
    kpl.parallel_for(1, { q = q }, "node root = {1, 0}; kpl_push(q, root); kpl_assert(kpl_len(q) == 1);",
      { checked = true })
    local double = kpl.graph(function()
      kpl.parallel_for(kpl.range(q), { q = q, visits = visits }, [[
        visits(i)++;
        node child = q(i);
        child.depth++;
        kpl_push(q, child);
      ]])
    end)
    assert.does_not.emit({ "begin_fence" }, function() double:launch(12) end)
    assert.equal(4096, q:size())
    assert.same({ 12, 11, 1, 0 }, { visits[0], visits[1], visits[2047], visits[2048] })
    assert.equal(12 * 2048, kpl.parallel_reduce(kpl.range(q), { q = q }, "acc += q(i).depth;"))
    q:reserve(9000)
    raises(function() double:launch() end, "has grown since this graph was recorded")
  end)

  it("checks an index against its length", function()
    local q = kpl.list("few", "double", 9)
    fails(function() kpl.parallel_for(1, { q = q }, "kpl_push(q, 1); q(1) = 2;", { checked = true }) end,
      "index (1) is out of bounds for list 'few', which is [0, 1)")
  end)
end)

describe("a hash map", function()
  local function count_words(m, words)
    return kpl.parallel_reduce(words:size(), { m = m, w = words }, [[
      acc += kpl_map_insert(m, w(i), 100);
      const int64_t slot = kpl_map_find(m, w(i));
      if (slot >= 0) kpl_atomic_add(&m(slot), 1);
    ]])
  end

  local function erase(m, words)
    return kpl.parallel_reduce(words:size(), { m = m, w = words }, "acc += kpl_map_erase(m, w(i));")
  end

  local function assert_holds(model, m)
    local keys = {}
    for key in pairs(model) do keys[#keys + 1] = key end
    table.sort(keys)
    assert.equal(#keys, m:size())
    assert.same(keys, m:keys():to_table())
    assert.same(list(#keys, function(n) return model[keys[n + 1]] end), m:values():to_table())
  end

  it("follows a Lua table through rounds of inserts and erasures", function()
    local m, model = kpl.hash_map("int64", "int", 400), {}
    for round = 1, 12 do
      local words, added, erased = random:integers(700, 40 * round - 200, 40 * round - 1), 0, 0
      for _, word in ipairs(words) do
        added, model[word] = added + (model[word] and 0 or 1), (model[word] or 100) + 1
      end
      assert.equal(added, count_words(m, kpl.from_table("int64", words)))
      local doomed = random:integers(50, 40 * round - 200, 40 * round)
      for old = 40 * round - 200, 40 * round - 150 do doomed[#doomed + 1] = old end
      for _, word in ipairs(doomed) do erased, model[word] = erased + (model[word] and 1 or 0), nil end
      assert.equal(erased, erase(m, kpl.from_table("int64", doomed)))
      if round % 4 == 0 then assert_holds(model, m) end
    end
    m:clear()
    assert_holds({}, m)
  end)

  it("gives back the room of erased keys without end", function()
    local m = kpl.hash_map("int64", "int", 8)
    for round = 0, 19 do
      local words = kpl.from_table("int64", list(8, function(n) return 8 * round + n end))
      assert.same({ 8, 8 }, { count_words(m, words), erase(m, words) })
    end
  end)

  it("takes exactly its capacity, however often each key comes, and then says what it needs", function()
    local m, model = kpl.hash_map("words", "int64", "int", 10), {}
    for key = 0, 9 do model[key] = 300 end
    assert.equal(10, count_words(m, kpl.from_table("int64", list(2000, function(n) return n % 10 end))))
    local more = kpl.from_table("int64", list(990, function(n) return 10 + n end))
    fails(function() count_words(m, more) end, "map 'words' is full: it has room for 10, and needs room for up to 1000")
    assert_holds(model, m)
    m:reserve(1000)
    assert.equal(990, count_words(m, more))
    for key = 10, 999 do model[key] = 101 end
    assert_holds(model, m)
  end)

  it("with no values is a set of any keys of its type, in a graph too", function()
    local bytes, ends = kpl.hash_map("uint8", nil, 256), kpl.hash_map("ends", "int64", nil, 4)
    kpl.graph(function()
      bytes:clear()
      kpl.parallel_for(1000, { bytes = bytes, ends = ends }, [[
        const int64_t keys[] = {INT64_MIN, -1, 0, INT64_MAX};
        kpl_map_insert(bytes, i);
        kpl_map_insert(ends, keys[i % 4]);
      ]], { checked = true })
    end):launch(2)
    assert.view_equal(list(256, function(n) return n end), bytes:keys())
    assert.equal(4, kpl.parallel_reduce(4, { k = ends:keys(), s = ends }, [[
      acc += kpl_map_find(s, k(i)) >= 0 && kpl_map_find(s, 5) < 0 && (i == 0 || k(i - 1) < k(i));
    ]]))
    raises(function() ends:values() end, "is a set, and has no values")
  end)

  it("checks a slot", function()
    local m = kpl.hash_map("empty", "int", "double", 4)
    fails(function() kpl.parallel_for(1, { m = m }, "m(kpl_map_find(m, 1)) = 2;", { checked = true }) end,
      "index (-1) is out of bounds for map 'empty'")
  end)
end)

describe("lists and maps", function()
  it("show tools their memory", function()
    assert.emits({ { kind = "allocate", name = "q" }, { kind = "allocate", name = "m" } }, function()
      return kpl.list("q", "int", 4), kpl.hash_map("m", "int", "int", 4)
    end)
  end)

  it("cannot grow inside a listener, since the launch that it hears of has their memory", function()
    local q, m = kpl.list("q", "int", 4), kpl.hash_map("m", "int", "int", 4)
    local heard = {}
    local listener = kpl.tools.listen(function(event)
      if event.kind ~= "begin_parallel_for" then return end
      heard = { select(2, pcall(q.reserve, q, 99)), (select(2, pcall(m.reserve, m, 99))) }
      q:clear()
    end, { "kernels" })
    kpl.parallel_for(3, { q = q, m = m }, "kpl_push(q, i); kpl_map_insert(m, i, 1);")
    listener:close()
    assert.matches("a listener cannot make room in list 'q'", heard[1])
    assert.matches("a listener cannot make room in map 'm'", heard[2])
    assert.same({ 3, 3 }, { q:size(), m:size() })
  end)

  it("name the cause of a mistake", function()
    local args = { q = kpl.list("int", 4), m = kpl.hash_map("int", "int", 4), s = kpl.hash_map("int", nil, 4), k = 1 }
    local function launch(body) return function() kpl.parallel_for(1, args, body) end end
    raises(launch "kpl_push(m, 1);", "kpl.list made")
    raises(launch "kpl_map_find(q, 1);", "kpl.hash_map made")
    raises(launch "kpl_map_insert(m, 1);", "write kpl_map_insert(m, key, value)")
    raises(launch "kpl_map_erase(m, k);", "a key must be an integer")
    raises(launch "s(0) = 1;", "'s' is a set")
    raises(launch "kpl_len(m);", "'m' is a map")
    raises(function() kpl.list("int", -1) end, "capacity must be from 0")
    raises(function() kpl.list("q", "int", "many") end, "the capacity must be")
    raises(function() kpl.hash_map("double", "int", 4) end, "keys must be of an integer type, not double")
    raises(function() kpl.graph(function() args.q:size() end) end, "cannot ask for the size of a list")
    raises(function() args.q.size(args.m) end, "self must be a list")
  end)
end)

describe("a dual view", function()
  it("copies only from the side that was modified", function()
    local d = kpl.dual_view("d", "int", 3)
    d.host[1] = 5
    d:modify "host"
    d:sync "host"
    d:sync "device"
    kpl.parallel_for(3, { d = d }, "d.device(i) += i;")
    assert.does_not.emit({ "begin_deep_copy" }, function() d:sync "host" end)
    d:modify "device"
    raises(function() d:modify "host" end, "both sides of 'd' would be modified")
    d:sync "host"
    assert.view_equal({ 0, 6, 2 }, d.host)
    raises(function() d:sync "gpu" end, 'the side must be "host" or "device"')
  end)

  it("is neither modified nor synchronised in a graph, and still knows its newer side afterwards", function()
    local d = kpl.dual_view("int", 1)
    d.host[0] = 4
    d:modify "host"
    raises(function() kpl.graph(function() d:sync "device" end) end, "dual_view:sync: cannot be recorded in a graph")
    raises(function() kpl.graph(function() d:modify "host" end) end, "dual_view:modify: cannot be recorded")
    d:sync "device"
    assert.equal(4, d.device[0])
  end)
end)
