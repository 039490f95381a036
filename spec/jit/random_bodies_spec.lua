-- Random bodies must give the same bits when they are optimised as when the front end cannot read them. The plain
-- kernel runs on `serial`, so a GPU is held to C's meaning too. KPL_RANDOM_SEED is the first kernel's seed, and
-- KPL_RANDOM_BODIES is how many bodies to try.
-- CI: cuda no-luajit
local kpl = require "kpl"
local make_kernel = require "spec.jit.random_bodies"
local support = require "spec.support"

local FIRST_SEED = tonumber(os.getenv "KPL_RANDOM_SEED" or 1)
local BODIES = tonumber(os.getenv "KPL_RANDOM_BODIES" or support.size(200, 90))
local UNREADABLE = "enum __attribute__((packed)) { UNREAD };\n"

kpl.configure { threads = 3 }
local fact, source = support.generated()
local space, serial = kpl.space(), kpl.space "serial"
local on_gpu = (space:name():find "^cuda" or space:name():find "^hip") ~= nil

-- ---- Memory ----

-- All of a kernel's views are cut from one pool for each type, so that a stray store shows wherever it lands.
local BYTES_OF = { int16 = 2, int32 = 4, int64 = 8, float = 4, double = 8 }
local POOL = on_gpu and 150000 or 1600000

local function make_pools(home)
  local pools = {}
  for type in pairs(BYTES_OF) do pools[type] = kpl.view(type, POOL, { space = home, init = false }) end
  return pools
end

local noise, plain, optimised = make_pools(serial), make_pools(serial), make_pools(space)
local fetched = on_gpu and make_pools(serial) or optimised
kpl.parallel_for(kpl.range(0, POOL, { space = serial }),
  { a = noise.int16, b = noise.int32, c = noise.int64, d = noise.float, e = noise.double }, [[
  uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
  a(i) = b(i) = c(i) = bits >> 54;
  d(i) = e(i) = (bits >> 3 & 0xffffffffffff) * 0x1p-48;
]])

--- The first of `count` elements whose bits differ, or nil.
local function first_difference(type, count)
  if on_gpu then kpl.deep_copy(fetched[type]:sub { 0, count }, optimised[type]:sub { 0, count }) end
  local halves = count * BYTES_OF[type] / 2
  local function bits(pools) return kpl.wrap(pools[type]:data(), "uint16", halves, { space = "host" }) end
  kpl.fence()
  local first = kpl.parallel_reduce(kpl.range(0, halves, { space = serial }), { a = bits(plain), b = bits(fetched) },
    "if (a(i) != b(i)) acc = kpl_min(acc, i);", kpl.min "int64")
  return first < halves and math.floor(first * 2 / BYTES_OF[type]) or nil
end

-- ---- Launching ----

local function each(list, fn)
  local results = {}
  for n, item in ipairs(list) do results[n] = fn(item, n) end
  return results
end

local function reversed(list) return each(list, function(_, n) return list[#list + 1 - n] end) end

--- Returns a function that cuts a view from the pools and fills it, and a list of what it has cut.
local function cutter(pools, random)
  local used, cuts = {}, {}
  return function(name, type, shape, begins, layout)
    local from = used[type] or 0
    local first, size = from + random:pick { 0, 0, 1, 3, 8 }, 1
    for _, extent in ipairs(shape) do size = size * extent end
    used[type] = math.ceil((first + size + 1) / 32) * 32
    kpl.deep_copy(pools[type]:sub { from, used[type] }, noise[type]:sub { from, used[type] })
    cuts[#cuts + 1] = { name = name, type = type, first = first, stop = used[type] }
    local line = pools[type]:sub { first, first + size }
    local shaped = layout == "left" and line:reshape(reversed(shape)):transpose() or line:reshape(shape)
    return kpl.offset_view(shaped, begins)
  end, cuts
end

--- The second name of an output, if it has one.
local function alias_of(body, view, begins)
  if body.alias == "shifted" then
    return kpl.offset_view(view, each(begins, function(begin, d) return d == 1 and begin - 1 or begin end))
  end
  return ({ same = view, listed = { view, view }, recorded = { v = view } })[body.alias]
end

local function make_reducer(reducers)
  local parts = {}
  for n, reducer in ipairs(reducers) do
    local part = kpl[reducer[1]](reducer[2])
    parts["part" .. n] = reducer.bins and kpl.array(part, reducer.bins) or part
  end
  return #reducers > 1 and kpl.combine(parts) or parts.part1
end

-- An argument that makes a launch large, and costs nothing because no page of it is touched.
local slab = kpl.struct("slab", "char bytes[2048];")

--- The arguments that random_bodies.lua describes, the range, and what was cut for them.
local function make_arguments(kernel, seed, pools)
  local random, extents = support.random(seed), kernel.extents
  local cut, cuts = cutter(pools, random)
  local lo = each(extents, function() return random:pick { 0, 0, 3, -7 } end)
  local hi = each(lo, function(first, d) return first + extents[d] end)
  local layout = kernel.pattern == "for" and not kernel.is_large and random:pick { "left", "right" } or "right"
  local padded, corner = each(extents, function(n) return n + 4 end), each(lo, function(n) return n - 2 end)
  local function table_of(name, type) return cut(name, type, { 1100 }, { -4 }) end
  local function steps() return random:pick { 255, 256, 257, 300, 512, 589 } end
  local args = {
    x = cut("x", "int32", padded, corner, layout), u = cut("u", "double", padded, corner, layout),
    t = table_of("t", "int32"), q = table_of("q", "double"), unused = table_of("unused", "float"),
    p = cut("p", "int16", { 1100, 3 }, { -1, 0 }, random:pick { "left", "right" }),
    s = cut("s", "int64", { 1200 }, { 0 }):sub { 0, 2 * steps(), 2 },
    n = kpl.int64(steps()), a = random:double(), c = kpl.const(kpl.int32(4)), w = { steps() + 0.5, 0.25, 7 },
    cfg = { gain = random:double(), steps = kpl.int32(steps()), v = table_of("cfg.v", "int16") },
    lo = kpl.int64(lo[1]), hi = kpl.int64(hi[1]),
  }
  args.m = cut("m", "double", { 8, extents[#lo] }, { 0, lo[#lo] }, random:pick { "left", "right", "right" })
  args.f = { table_of("f", "int32"), random:chance(0.2) and args.t or table_of("f", "int32") }
  for n, body in ipairs(kernel.bodies) do
    args[body.name] = cut(body.name, body.type, extents, lo, layout)
    args["also" .. n] = alias_of(body, args[body.name], lo)
  end
  return args, lo, hi, cuts
end

local function launch(kernel, seed, label, home, pools, code)
  local args, lo, hi, cuts = make_arguments(kernel, seed, pools)
  if kernel.is_large then
    args.weight = kpl.view(slab, kernel.extents, { init = false })
    code = "(void)kpl_size(weight);\n" .. code
  end
  local policy = #lo == 1 and kpl.range(lo[1], hi[1], { space = home }) or kpl.mdrange(lo, hi, { space = home })
  local library = kpl.library(kernel.libraries[2], { use = { kpl.library(kernel.libraries[1]) } })
  local options = { use = { library }, math = kernel.is_fast and "fast" or "strict" }
  if kernel.pattern == "for" then return cuts, kpl.parallel_for(label, policy, args, code, options) end
  options.total = kernel.pattern == "scan" or nil
  return cuts, kpl["parallel_" .. kernel.pattern](label, policy, args, code, make_reducer(kernel.reducers), options)
end

-- ---- Comparing ----

local function spell(result)
  if type(result) == "table" then
    return table.concat(each(result.part1 and { result.part1, result.part2 } or result, spell), ", ")
  end
  return result and ("%.17g"):format(result) or "nothing"
end

-- Every kernel here has a view that overlaps no other, so this tells whether it was understood.
local function is_restricted(label) return source(label):find "%*restrict kpl_p%d" ~= nil end

local function compare(kernel, seed, label, code)
  kpl.configure { cc = "sh spec/jit/quick_cc.sh" }
  local cuts, expected = launch(kernel, seed, "plain_" .. label, serial, plain, UNREADABLE .. code)
  kpl.configure { cc = os.getenv "KPL_CC" or "cc" }
  local _, result = launch(kernel, seed, label, space, optimised, code)
  if not is_restricted(label) then error("the front end did not understand it", 0) end
  if is_restricted("plain_" .. label) then error("the front end understood the plain kernel", 0) end
  local used = {}
  for _, cut in ipairs(cuts) do used[cut.type] = cut.stop end
  for type, count in pairs(used) do
    local at = first_difference(type, count)
    for _, cut in ipairs(at and cuts or {}) do
      if cut.type == type and at < cut.stop then
        error(("%s holds %s and not %s, %d elements from its start"):format(
          cut.name, spell(fetched[type][at]), spell(plain[type][at]), at - cut.first), 0)
      end
    end
  end
  if spell(result) ~= spell(expected) then
    error(("the result is %s and not %s"):format(spell(result), spell(expected)), 0)
  end
end

--- Returns the optimisations that the seed's kernel got.
local function try(kernel, seed)
  local label = "seed" .. seed
  local code = table.concat(each(kernel.bodies, function(body) return body.code end))
  local ok, message = pcall(compare, kernel, seed, label, code)
  if not ok then
    error(("KPL_RANDOM_SEED=%d KPL_RANDOM_BODIES=1: %s\nin a %s over %s of:\n%s%s"):format(
      seed, message, kernel.pattern, table.concat(kernel.extents, " x "), kernel.libraries[2], code), 0)
  end
  return {
    streamed = fact(label, "STREAMS") == 1,
    staged = fact(label, "STAGES") == 1,
    batched = on_gpu and fact(label, "BATCH") > 1,
    unrolled = source(label):match "kpl_body%(KPL_CONTEXT[^\n]*{\n.*$":find '"unroll %d%d"%) for' ~= nil,
    reordered = fact(label, "EXACT") == 1,
    jammed = fact(label, "JAM") > 0,
    binned = fact(label, "BIN_BYTES") > 0,
  }
end

-- The least share of kernels that must get each.
local SHARES = on_gpu and { staged = 0.1, batched = 0.08, unrolled = 0.05, reordered = 0.05, binned = 0.03 }
  or { streamed = 0.2, reordered = 0.04, jammed = 0.04 }

describe("random bodies", function()
  it("give the same bits with and without the optimisations, which a fair share of them get", function()
    local seed, bodies, counts = FIRST_SEED, 0, {}
    while bodies < BODIES do
      local kernel = make_kernel(seed, on_gpu)
      for name, got in pairs(try(kernel, seed)) do counts[name] = (counts[name] or 0) + (got and 1 or 0) end
      seed, bodies = seed + 1, bodies + #kernel.bodies
    end
    -- A few seeds of someone's choosing may all miss.
    if os.getenv "KPL_RANDOM_SEED" and bodies < 500 then return end
    local kernels = seed - FIRST_SEED
    for name, share in pairs(SHARES) do
      assert(counts[name] >= share * kernels, ("only %d of %d kernels were %s"):format(counts[name], kernels, name))
    end
  end)
end)

describe("the front end", function()
  --- What a body leaves in the first two elements of `y`, with `x` holding 300 ones.
  local function run(label, body, library)
    local x, y = kpl.view("int", 300), kpl.view("int", 256)
    kpl.deep_copy(x, 1)
    local args = { x = x, y = y, f = { kpl.view("int", 1) } }
    kpl.parallel_for(label, 256, args, body, { use = { library and kpl.library(library) } })
    return { y[0], y[1] }
  end

  it("sees a `return` that only a switch can reach", function()
    assert.same({ 301, 0 }, run("hidden_return", [[
      switch (i % 2 || i > 40) { case 0: if (0) { case 1: return; } }
      for (int j = 0; j < 300; j++) y(i) += x(j);
      y(i) += x(i + 200);
    ]]))
  end)

  it("keeps an enum's names within their scope", function()
    if on_gpu then return end -- C++ has no such enum
    assert.same({ 7, 11 }, run("enum_scope", "const int A = 7; { if (i) y(i) = sizeof(enum { A = 1 }); y(i) += A; }"))
  end)

  -- These share a kernel, since each would cost a compile.
  it("reads late definitions, wide conditions, folded lengths, function pointers, and derived types", function()
    assert.same({ 311, 311 }, run("corners", [[
      #if (1 < 2) << 31 > 0
      int (*get)(int) = early;
      const int lengths[(int)sqrt(4.0)] = {3, 4};
      #endif
      for (int j = 0; j < 300; j++) { __typeof__(j) k = j; k /= 300; y(i) += x(j) + k; }
      auto listed = f[0](0) > 1;
      auto bracketed = (f[0])(0) > 1;
      y(i) += get(5) + lengths[0] + listed + bracketed;
    ]], "int early(int v) { int late(int); return late(v); } int late(int v) { return v + 3; }"))
    assert.is_true(is_restricted "corners")
    assert.equal(on_gpu and 1 or 0, fact("corners", "STAGES"))
  end)
end)
