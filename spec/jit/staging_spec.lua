-- Loops in which every item reads the same elements, which a GPU's block loads together.
-- CI: hip sanitizers no-luajit
local kpl = require "kpl"
local support = require "spec.support"
local list = support.list

local BLOCK = 256

-- This comes first, while sources still go where the environment says: CI looks there for every skeleton.
describe("a loop over several views", function()
  it("reads elements of every size", function()
    local args = { y = kpl.view("double", BLOCK) }
    for name, type in pairs { a = "int8_t", b = "int16_t", c = "float", d = "double" } do
      args[name] = kpl.from_table(type, list(300, function(j) return j % 3 end))
    end
    kpl.parallel_for(BLOCK, args, "for (long j = 0; j < kpl_size(a); j++) y(i) += a(j) * b(j) * c(j) * d(j);")
    assert.view_equal(100 * (1 + 16), args.y)
  end)
end)

describe("a loop over a whole view", function()
  local fact = support.generated()
  local on_gpu = kpl.space():name():find "^cuda" or kpl.space():name():find "^hip"

  local function item(j) return (j * 37) % 101 end
  local function items(n, type) return kpl.from_table(type or "int", list(n, item)) end

  --- What a body leaves in `y`, which is longer than the launch so that a stray item shows.
  local function run(label, count, args, body, options)
    args.y = kpl.view("int64_t", count + 1)
    kpl.parallel_for(label, count, args, body, options)
    assert.equal(0, args.y[count])
    return args.y:sub { 0, count }
  end

  --- For each i, the sum of term(i, j) over j below `steps`.
  local function sums(count, steps, term)
    return list(count, function(i)
      local sum = 0
      for j = 0, steps - 1 do sum = sum + term(i, j) end
      return sum
    end)
  end

  local function assert_staged(label, staged)
    if on_gpu then assert.equal(staged and 1 or 0, fact(label, "STAGES")) end
  end

  it("sees each element once and in order, in whole and partial blocks", function()
    for _, sizes in ipairs {
      { 1, 1 }, { 127, 300 }, { 128, 256 }, { 129, 512 },
      { 256, 255 }, { 257, 257 }, { 383, 300 }, { 384, 300 }, { 515, 589 },
    } do
      local count, steps = sizes[1], sizes[2]
      local y = run("order", count, { x = items(steps), w = items(2 * steps, "double"):sub { 0, 2 * steps, 2 } }, [[
        int64_t hash = i;
        for (int64_t j = 0; j < kpl_extent(x, 0); j++) {
          if (j == i) continue;
          hash = (hash * 31 + x(j) * (int)w(
            j) + x(0)) % 1000003;
        }
        y(i) += hash;
      ]])
      assert.view_equal(list(count, function(i)
        local hash = i
        for j = 0, steps - 1 do
          if j ~= i then hash = (hash * 31 + item(j) * item(2 * j) + item(0)) % 1000003 end
        end
        return hash
      end), y)
    end
    assert_staged("order", true)
  end)

  it("runs to a number, which may be fractional, negative or past a view that the body guards", function()
    local x = kpl.offset_view(items(300), { 5 })
    for _, n in ipairs { -1, 0, 0 / 0, 256.5, 700 } do
      local y = run("bound", BLOCK, { x = x, n = kpl.double(n) },
        "for (int j = 0; j < n; ++j) y(i) += j >= 5 && j < 305 ? x(j) : i;", { math = "strict" })
      local steps = n > 0 and math.ceil(n) or 0
      assert.view_equal(sums(BLOCK, steps, function(i, j) return j >= 5 and j < 305 and item(j - 5) or i end), y)
    end
    assert_staged("bound", true)
  end)

  it("is staged under fast maths too", function()
    local y = run("fast", BLOCK + 1, { x = items(600, "float") },
      "float s = 0; for (int j = 0; j < kpl_size(x); j++) s += x(j) * i; y(i) = s;", { math = "fast" })
    assert.view_equal(sums(BLOCK + 1, 600, function(i, j) return item(j) * i end), y)
    assert_staged("fast", true)
  end)

  it("lets an algorithm reuse the counter's name, and a view have a reserved one", function()
    local y = run("names", BLOCK, { defined = items(300), ids = kpl.from_table("int", { 7, 0, 9 }) }, [[
      for (int j = 0; j < kpl_size(defined); j++) y(i) += defined(j) * kpl_count_if(kpl_ref(ids), j, defined(j) > 0);
    ]])
    assert.view_equal(sums(BLOCK, 300, function(_, j) return 2 * item(j) end), y)
    assert_staged("names", true)
  end)

  local loop = "for (int j = 0; j < kpl_size(x); j++) "
  for label, case in pairs {
    returning = { "if (i % 2) return; " .. loop .. "y(i) += x(j);", function(i) return i % 2 == 0 end },
    guarded = { "if (i % 2) " .. loop .. "y(i) += x(j);", function(i) return i % 2 == 1 end },
    breaking = { loop .. "{ if (j == i) break; y(i) += x(j); }", function(i, j) return j < i end },
    skipping = { loop .. "{ j += 2; y(i) += x(j); }", function(_, j) return j % 3 == 2 end },
    stepping = { loop .. "{ ++j; y(i) += x(j); }", function(_, j) return j % 2 == 1 end },
    hiding = { "LEAVE; " .. loop .. "y(i) += x(j);", function(i) return i < 9 end, "#define LEAVE if (i > 8) return" },
  } do
    it("is left alone when it is " .. label, function()
      local y = run(label, BLOCK, { x = items(300) }, case[1], { use = { case[3] and kpl.library(case[3]) } })
      assert.view_equal(sums(BLOCK, 300, function(i, j) return case[2](i, j) and item(j) or 0 end), y)
      assert_staged(label, false)
    end)
  end

  local term = "y(i) += x(j) * (j != i);"
  for how, body in pairs {
    ["with a size_t counter"] = "for (size_t j = 0; j < kpl_size(x); j++) " .. term,
    ["with j += 1"] = "for (int j = 0; j < kpl_size(x); j += 1) " .. term,
    ["with a hoisted bound"] = "const int64_t n = kpl_extent(x, 0); for (int j = 0; j < n; j++) " .. term,
    ["with a constant bound"] = "for (int j = 0; j < 300; j++) " .. term,
    ["with an unbraced if"] = loop .. "if (j != i) y(i) += x(j);",
    ["with a switch"] = loop .. "switch (j == i) { case 0: y(i) += x(j); break; }",
    ["over a view of rank 2"] = "for (int j = 0; j < kpl_extent(p, 0); j++) y(i) += (p(j, 0) + p(j, 1)) * (j != i);",
    ["beside a macro"] = "#define TWICE(v) (2 * (v))\n" .. loop .. term,
    ["in a macro"] = "#define EACH(j, v) for (int j = 0; j < kpl_size(v); j++)\nEACH(j, x) " .. term,
  } do
    it("is staged " .. how, function()
      local label = how:gsub("%W", "_")
      local p = kpl.from_table("int", list(300, function(j) return { item(j) - j, j } end))
      local y = run(label, BLOCK + 3, { x = items(300), p = p }, body)
      assert.view_equal(sums(BLOCK + 3, 300, function(i, j) return j ~= i and item(j) or 0 end), y)
      assert_staged(label, true)
    end)
  end

  it("keeps an error on its own line", function()
    local line = debug.getinfo(1, "l").currentline
    support.raises(function()
      kpl.parallel_for(1, { x = items(1) }, [[
        for (int j = 0;
             j < kpl_size(x); j++)
          (void)x(
            j);
        (void)unknown;
      ]])
    end, "staging_spec.lua:" .. line + 7, "unknown")
  end)
end)
