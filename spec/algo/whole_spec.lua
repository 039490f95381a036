-- CI: no-luajit
local kpl = require "kpl"
local support = require "spec.support"
local cases = require "spec.algo.cases"

local BEGINS = { a = -3, b = 5, like = 7, part = -20, out = 11, rest = 100 }

local function packed(range) return kpl.from_table("double", cases.elements(range), { begins = { range.begin } }) end

local function strided(range)
  return kpl.from_table("double", cases.elements(range), { begins = { range.begin }, strides = { 3 } })
end

local function check(case, seed, n, make_view)
  local operands, views, arguments, has_expression = cases.operands(seed, n, BEGINS), {}, {}, false
  for position, word in ipairs(case.words) do
    if BEGINS[word] then views[word] = views[word] or make_view(operands[word]) end
    arguments[position] = views[word] or operands[word] or cases.expressions[word].code
    has_expression = has_expression or cases.expressions[word]
  end
  if has_expression then arguments[#arguments + 1] = { limit = cases.limit } end
  local results = { kpl.algo[case.name](support.unpack(arguments)) }
  local context, any_zero = ("seed %d, %d elements, "):format(seed, n), case.group == "numeric"
  cases.compare(cases.model(case, operands), results, context .. "the result", true)
  for word, view in pairs(views) do cases.compare(operands[word], view:to_table(), context .. word, any_zero) end
end

local function each_case(fn)
  for _, group in ipairs { cases.whole_only, support.unpack(cases.groups) } do
    for _, case in ipairs(group) do fn(case) end
  end
end

local function set_of(text)
  local set = {}
  for title in text:gmatch "[%w_]+%b()" do set[title] = true end
  return set
end

describe("on whole views with begins,", function()
  each_case(function(case)
    it(case.title .. " agrees with plain Lua", function()
      for _, n in ipairs { 0, 1, 2, 16, 17 } do
        for seed = 1, cases.style_count do check(case, seed, n, packed) end
      end
      for seed, n in ipairs { 255, 256, 257, 512, 513, support.size(1025, 545) } do check(case, seed, n, packed) end
    end)
  end)
end)

describe("across tiles and search windows,", function()
  local chosen = set_of [[
    count(a, u) find(a, u) find_end(a, part) is_sorted_until(a) minmax_element(a) copy_if(a, out, test)
    remove_if(a, test) unique(a) stable_partition(a, test) reduce(a, u, join) exclusive_scan(a, a, u, later)
    inclusive_scan(a, a) reduce_by_key(a, b, out, rest) ]]
  each_case(function(case)
    if not chosen[case.title] then return end
    it(case.title .. " agrees with plain Lua", function()
      local sizes = support.size({ 4097, 8193, 16384, 16385, 33000 }, { 4096, 4097, 8193 })
      for seed, n in ipairs(sizes) do check(case, seed * 5 + 1, n, packed) end
    end)
  end)
end)

describe("on strided views,", function()
  local chosen = set_of [[
    search(a, part) copy_backward(a, out) rotate(a, middle) remove_if(a, test) exclusive_scan(a, a, u, later) sort(a)
    sort(a, larger) ]]
  each_case(function(case)
    if not chosen[case.title] then return end
    it(case.title .. " agrees with plain Lua", function()
      for seed, n in ipairs { 2, 17, 40, 100, 300, 1000 } do check(case, seed, n, strided) end
    end)
  end)
end)

describe("kpl.algo", function()
  it("has no algorithm that these specs leave out", function()
    local covered = { gather = true, scatter = true, lower_bound = true, upper_bound = true } -- in indices_spec.lua
    each_case(function(case) covered[case.name] = true end)
    for name in pairs(kpl.algo) do assert.is_true(covered[name], name) end
  end)
end)
