-- CI: hip no-luajit
-- The bits of folds by the user's own operation, at sizes that take the tiled kernels.

local kpl = require "kpl"
local support = require "spec.support"

local algo, list = kpl.algo, support.list

-- The fewest elements that are tiled; a short last leaf; a last branch of one leaf; and more branches than one of a
-- GPU's teams takes.
local SIZES = { 16384, 16384 + 8192 + 37, 17 * 1024 + 16, 262144 + 4096 + 300 }

local function add(x, y) return x + y end

--- The left folds of each 16 children, which lie `lanes` apart.
local function parents_of(children, join, lanes)
  local parents = {}
  for j = 0, #children - 1 do
    local node = math.floor(j / (16 * lanes)) * lanes + j % lanes + 1
    parents[node] = parents[node] and join(parents[node], children[j + 1]) or children[j + 1]
  end
  return parents
end

local function tree_total(terms, join)
  while #terms > 1 do terms = parents_of(terms, join, #terms > 512 and 32 or 1) end
  return terms[1]
end

--- Each term's prefix with it, and without it.
local function tree_prefixes(terms, join)
  local above = #terms > 16 and tree_prefixes(parents_of(terms, join, 1), join) or {}
  local through, before = {}, {}
  for j = 1, #terms do
    before[j] = j % 16 == 1 and above[math.floor(j / 16)] or through[j - 1]
    through[j] = before[j] and join(before[j], terms[j]) or terms[j]
  end
  return through, before
end

local function assert_same_numbers(wanted, view, what)
  local found = view:to_table()
  for j = 1, #wanted do
    if wanted[j] ~= found[j] then error(("%s: element %d is %a, not %a"):format(what, j - 1, found[j], wanted[j])) end
  end
end

local pool = support.random(1):doubles(SIZES[#SIZES], -1, 1)
local function terms_of(n) return list(n, function(j) return pool[j + 1] end) end

describe("a fold by the user's operation", function()
  it("reduces in the order of the tree", function()
    for _, n in ipairs(SIZES) do
      local terms = terms_of(n)
      local total = algo.reduce(kpl.from_table("double", terms), 0.3, "y + x")
      terms[1] = 0.3 + terms[1]
      assert.equal(tree_total(terms, add), total, n .. " terms")
    end
  end)

  it("scans in the order of the tree, in place", function()
    for _, n in ipairs { SIZES[1], SIZES[2], SIZES[3] } do
      local terms = terms_of(n)
      local v = kpl.from_table("double", terms)
      algo.exclusive_scan(v, v, 0.3, "y + x")
      terms[1] = 0.3 + terms[1]
      local _, wanted = tree_prefixes(terms, add)
      wanted[1] = 0.3
      assert_same_numbers(wanted, v, n .. " terms")
    end
  end)

  it("scans by an operation that does not commute, with a stride and a first index", function()
    local n = SIZES[2]
    local digits = support.random(2):integers(n, 0, 99)
    local v, out = kpl.from_table("int32", digits, { begins = { 5 } }), kpl.view("int32", 2 * n):sub { 1, 2 * n, 2 }
    algo.transform_inclusive_scan(v, out, "y ? y : x", "x ? 0 : i")
    local latest = 0
    assert_same_numbers(list(n, function(j)
      latest = digits[j + 1] == 0 and j + 5 or latest
      return latest
    end), out, "the latest zero")
  end)
end)

describe("reduce_by_key", function()
  local function join_runs(x, y) return y.is_head and y or { is_head = x.is_head, total = x.total + y.total } end

  --- Keys whose runs have about this length, and what should come of them.
  local function runs_of(n, length)
    local random, key = support.random(n + length), 0
    local keys, terms, wanted_keys, wanted_totals = {}, {}, {}, {}
    for j = 1, n do
      terms[j] = { is_head = j == 1 or random:integer(1, length) == 1, total = pool[j] }
      key = terms[j].is_head and (key + 1) % 1000 or key
      keys[j] = key
    end
    local through, before = tree_prefixes(terms, join_runs)
    for j = 1, n do
      if terms[j].is_head then table.insert(wanted_keys, keys[j]) end
      if terms[j].is_head and j > 1 then table.insert(wanted_totals, before[j].total) end
    end
    table.insert(wanted_totals, through[n].total)
    return kpl.from_table("int32", keys), kpl.from_table("double", terms_of(n)), wanted_keys, wanted_totals
  end

  it("totals runs of any length in the order of the tree", function()
    for _, case in ipairs { { 1, 1 }, { 2, 8 }, { 3, 16 }, { 2, 300 }, { 1, 1e9 }, { 4, 20000 } } do
      local n, length = SIZES[case[1]], math.floor(case[2])
      local keys, values, wanted_keys, wanted_totals = runs_of(n, length)
      local keys_out, totals = kpl.view("int32", n), kpl.view("double", n)
      assert.equal(#wanted_keys, (algo.reduce_by_key(keys, values, keys_out, totals)))
      assert_same_numbers(wanted_keys, keys_out, "the keys of runs of " .. length)
      assert_same_numbers(wanted_totals, totals, "the totals of runs of " .. length)
    end
  end)

  it("fills outputs that are just long enough, and writes nothing if one is shorter", function()
    local keys, values, wanted_keys, wanted_totals = runs_of(SIZES[2], 40)
    local runs = #wanted_keys
    local keys_out, totals = kpl.view("int32", runs), kpl.view("totals", "double", runs)
    support.raises(function() algo.reduce_by_key(keys, values, keys_out, totals:sub { 1, runs }) end, "too short")
    assert_same_numbers(list(runs, function() return 0 end), keys_out, "the untouched keys")
    algo.reduce_by_key(keys, values, keys_out, totals)
    assert_same_numbers(wanted_keys, keys_out, "the keys")
    assert_same_numbers(wanted_totals, totals, "the totals")
  end)
end)
