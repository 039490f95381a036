-- The results that must have the same bits on every space, thread count, interpreter and release. pinned_bits.lua
-- holds their digests. With KPL_SPEC_PIN=1 this spec rewrites that file, which is right only for a new case.
-- CI: hip

local fft = require "kpl.fft"
local kpl = require "kpl"
local support = require "spec.support"
local bits, files, list = support.bits, support.files, support.list

--- Items of many magnitudes and both signs, so that any other order of additions shows.
local function rough(type, n)
  local x = kpl.view(type, n)
  kpl.parallel_for(n, { x = x }, [[
    uint32_t h = (uint32_t)(i + 1) * 2654435761u;
    h = (h ^ h >> 15) * 2246822519u;
    x(i) = (h / 4294967296.0 - 0.5) / (1 + h % 1009) + 1 / (i + 3.0);
  ]])
  return x
end

--- Every bit of a large view decides this, and no order of additions does.
local function checksum(v)
  local flat = kpl.wrap(v:data(), "uint32", v:size() * (v:type():find "[d6]" and 2 or 1), { space = "device" })
  local body = "acc += (v(i) ^ v(i) >> 16) * (2 * (uint32_t)i + 1);"
  return kpl.parallel_reduce(flat:size(), { v = flat }, body, kpl.sum "uint32")
end

local cases = {}

local function case(name, run) cases[#cases + 1] = { name = name, run = run } end

for _, type in ipairs { "double", "float" } do
  local function sum(n) return kpl.parallel_reduce(n, { x = rough(type, n) }, "acc += x(i);", kpl.sum(type)) end
  local function scan(n)
    local x, y = rough(type, n), kpl.view(type, n)
    local body = "acc += x(i); if (final) y(i) = acc;"
    return { kpl.parallel_scan(n, { x = x, y = y }, body, kpl.sum(type), { total = true }), checksum(y) }
  end
  case("sums of " .. type, function() return { sum(7), sum(255), sum(1000), sum(20011), sum(150001) } end)
  case("long sums of " .. type, function() return { sum(600011), sum(3000017), sum(20000003) } end)
  case("scans of " .. type, function() return { scan(7), scan(1000), scan(20011), scan(100003) } end)
  case("a long scan of " .. type, function() return scan(3000017) end)
end

case("a sum over an mdrange", function()
  local x = rough("double", 23 * 31 * 47):reshape { 23, 31, 47 }
  return list(2, function(turned)
    local v = turned == 1 and x:transpose() or x
    return kpl.parallel_reduce(kpl.mdrange(v), { v = v }, "acc += v(i, j, k);")
  end)
end)

case("a reduction and a scan of several values", function()
  local n = 30011
  local reducer = kpl.combine { dot = kpl.sum(), product = kpl.prod "double", sums = kpl.array(kpl.sum "float", 3) }
  local args = { x = rough("double", n), y = kpl.view("double", n) }
  local body = "acc.dot += x(i) * x(i); acc.product *= 1 + x(i); acc.sums[i % 3] += x(i);"
  local scan = body .. "if (final) y(i) = acc.dot + acc.product;"
  local total = kpl.parallel_scan(n, args, scan, reducer, { total = true })
  return { kpl.parallel_reduce(n, args, body, reducer), total, checksum(args.y) }
end)

for _, bins in ipairs { 20, 500 } do
  case(("a histogram of %d bins"):format(bins), function()
    local n = 70001
    local args = { x = rough("double", n), bins = kpl.int64(bins) }
    return kpl.parallel_reduce(n, args, "acc[i * i % bins] += x(i);", kpl.array(kpl.sum(), bins))
  end)
end

for _, bins in ipairs { 2, 3, 6, 8, 20 } do
  case(("a scan of %d sums"):format(bins), function()
    local n = 30011
    local args = { x = rough("double", n), y = kpl.view("double", n), bins = kpl.int64(bins) }
    kpl.parallel_scan(n, args, "acc[i % bins] += x(i); if (final) y(i) = acc[i % bins];", kpl.array(kpl.sum(), bins))
    return checksum(args.y)
  end)
end

for _, team_size in ipairs { 5, 96 } do
  case(("teams of %d"):format(team_size), function()
    local args = { x = rough("double", 40 * 500):reshape { 40, 500 }, y = kpl.view("double", { 40, team_size }) }
    local total = kpl.parallel_reduce(kpl.team(40, team_size), args, [[
      double mine = 0;
      KPL_TEAM_FOR(j, 0, 500) { mine += x(league_rank, j); }
      double sum = kpl_team_sum(mine), before = kpl_team_scan(mine);
      y(league_rank, team_rank) = sum + before;
      acc += mine;
    ]])
    return { total, checksum(args.y) }
  end)
end

for _, generator in ipairs { "philox", "xorshift64", "xorshift1024" } do
  case("draws from " .. generator, function()
    local pool = kpl.random_pool(2 ^ 40 + 12345, { generator = generator })
    local v = kpl.view("double", { 2000, 12 }, { begins = { -1000, 0 } })
    return list(2, function()
      kpl.parallel_for(kpl.range(-1000, 1000), { v = v, rng = pool }, [[
        v(i, 0) = kpl_rand_float(rng);
        v(i, 1) = kpl_rand_double(rng);
        v(i, 2) = kpl_rand_int32(rng);
        v(i, 3) = kpl_rand_int64(rng);
        v(i, 4) = kpl_rand_uint32(rng);
        v(i, 5) = kpl_rand_uint64(rng) % 1000000007;
        v(i, 6) = kpl_rand_below(rng, 1000 + i * i);
        v(i, 7) = kpl_rand_below(rng, (int64_t)3 << 61);
        for (int n = 8; n < 12; n++) v(i, n) = kpl_rand_normal(rng);
      ]])
      return { checksum(v), pool:state() }
    end)
  end)
end

case("draws in an mdrange and in teams", function()
  local v, pool = kpl.view("double", { 9, 5 }), kpl.random_pool(7)
  kpl.parallel_for(kpl.mdrange(v), { v = v, rng = pool }, "v(i, j) = kpl_rand_double(rng);")
  kpl.parallel_for(kpl.team(9, 5), { v = v, rng = pool }, "v(league_rank, team_rank) += kpl_rand_normal(rng);")
  return v:to_table()
end)

case("random fills", function()
  local pool, sums = kpl.random_pool(42), {}
  for _, fill in ipairs { { "double" }, { "double", -3, 0.1 }, { "float" }, { "uint32" }, { "int64", -5, 1e12 } } do
    local v = kpl.view(fill[1], 10007)
    kpl.fill_random(v, pool, fill[2], fill[3])
    sums[#sums + 1] = checksum(v)
  end
  return sums
end)

for _, type in ipairs { "double", "float" } do
  case("sums and means of a whole view of " .. type, function()
    local m = rough(type, 700 * 90):reshape { 700, 90 }
    return { m:sum(0):to_table(), m:mean(1):to_table(), m:mean(), m:reshape(700 * 90):sum(0):get() }
  end)
end

-- Between them, these have every radix, a chirp, and real signals of even and of odd length.
local fft_shapes = {
  complex128 = { { 1024 }, { 2310 }, { 13 * 16 }, { 101 }, { 12, 17 } },
  double = { { 256 }, { 15 }, { 17, 34 } },
  float = { { 64 * 15 }, { 17 } },
}
for _, type in ipairs { "complex128", "double", "float" } do
  local shapes = fft_shapes[type]
  case("Fourier transforms of " .. type, function()
    return list(#shapes, function(n)
      local signal = kpl.view(type, shapes[n + 1])
      kpl.fill_random(signal, kpl.random_pool(n), -1, 1)
      local plan = fft.plan(signal, { same_bits = true })
      local spectrum = plan:forward(signal)
      return { spectrum:to_table(), plan:inverse(spectrum):to_table() }
    end)
  end)
end

if os.getenv "KPL_SPEC_PIN" == "1" then
  local text = "-- Digests of the cases in same_bits_spec.lua. Every release must keep them.\nreturn {\n"
  for _, each in ipairs(cases) do text = text .. ("  [%q] = %q,\n"):format(each.name, bits.digest(each.run())) end
  files.write("spec/core/pinned_bits.lua", text .. "}\n")
end

local pinned = require "spec.core.pinned_bits"

for _, threads in ipairs(kpl.space():name() == "openmp" and { 1, 2, 7 } or { false }) do
  describe((threads and ("with %d threads, "):format(threads) or "") .. "the pinned bits come from", function()
    setup(function() kpl.configure { threads = threads or nil } end)
    for _, each in ipairs(cases) do
      it(each.name, function() assert.equal(pinned[each.name], bits.digest(each.run())) end)
    end
  end)
end

describe("a logical reducer over integers", function()
  it("gives the same answer once a CPU finds that one thread will do", function()
    for _ = 1, 20 do assert.equal(1, kpl.parallel_reduce(2, {}, "acc |= 2 << i;", kpl.lor "int")) end
  end)
end)
