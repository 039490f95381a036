-- A team's own reductions and scans, against the orders of docs/same-bits.md worked out in plain Lua.
-- CI: hip no-luajit

local kpl = require "kpl"
local support = require "spec.support"
local bits, list, raises = support.bits, support.list, support.raises
local AUTO = kpl.AUTO

local function add(a, b) return a + b end

local function reduce(items, lanes, identity, join)
  local accs = {}
  for n, item in ipairs(items) do
    local lane = (n - 1) % lanes
    accs[lane] = join(accs[lane] or identity, item)
  end
  while lanes > 1 do
    lanes = math.floor(lanes / 2)
    for lane = 0, lanes - 1 do
      if accs[lane + lanes] then accs[lane] = join(accs[lane], accs[lane + lanes]) end
    end
  end
  return accs[0] or identity
end

--- The exclusive prefixes, and the total.
local function scan(items)
  local prefixes, earlier, group = {}, 0.0, 0.0
  for n, item in ipairs(items) do
    prefixes[n], group = earlier + group, group + item
    if n % 16 == 0 or n == #items then earlier, group = earlier + group, 0.0 end
  end
  return prefixes, earlier
end

local lengths = { 0, 1, 2, 7, 16, 31, 33, 100, 256, 257, 700, 1500 }
local FIRST = -3
local random = support.random(17)
local rows = list(#lengths, function()
  return list(1500, function() return random:double(-1, 1) * 10 ^ random:integer(-6, 6) end)
end)

local function row(n) return { support.unpack(rows[n], 1, lengths[n]) } end

local function policy(shape) return kpl.team(#lengths, shape[1], { vector_length = shape[2] }) end
local function name(shape) return ("%s x %s"):format(tostring(shape[1]), tostring(shape[2])) end

local shapes = { { AUTO, 1 }, { AUTO, AUTO }, { 1, 1 }, { 5, 4 }, { 40, 2 }, { 1024, 1 } }
if os.getenv "KPL_SPEC_EVERY_SHAPE" then
  for size = 1, 9 do shapes[#shapes + 1] = { size, 2 ^ (size % 6) } end
  for _, size in ipairs { 15, 16, 17, 31, 32, 33, 64, 100, 128, 255, 256, 257, 512 } do
    shapes[#shapes + 1] = { size, 1 }
  end
  for _, shape in ipairs { { 32, 32 }, { 16, 8 }, { 1, 32 }, { AUTO, 2 }, { AUTO, 16 }, { 256, AUTO } } do
    shapes[#shapes + 1] = shape
  end
end

local function inputs(more)
  more.x = kpl.offset_view(kpl.from_table("double", rows), { 0, FIRST })
  more.length = kpl.from_table("int", lengths)
  return more
end

describe("sums and prefixes of doubles have the bits of the fixed order", function()
  local body = [[
    const int64_t lo = kpl_begin(x, 1), hi = lo + length(league_rank);
    KPL_TEAM_REDUCE(sum, plus, j, lo, hi) { sum += x(league_rank, j); }
    KPL_VECTOR_REDUCE(own, plus, j, lo, hi) own += x(league_rank, j);
    KPL_TEAM_SCAN(total, plus, j, lo, hi) {
      if (final) KPL_MEMBER_SINGLE before(league_rank, 0, j - lo) = total;
      total += x(league_rank, j);
    }
    KPL_VECTOR_SCAN(own_total, plus, j, lo, hi) {
      if (final && team_rank == team_size - 1) before(league_rank, 1, j - lo) = own_total;
      own_total += x(league_rank, j);
    }
    const double results[] = {sum, own, total, own_total};
    for (int n = 0; n < 4; n++) {
      const bool all_agree = kpl_team_min(kpl_vector_min(results[n])) == kpl_team_max(kpl_vector_max(results[n]));
      KPL_SINGLE out(league_rank, n) = all_agree ? results[n] : NAN;
    }
  ]]
  for _, shape in ipairs(shapes) do
    it("in teams of " .. name(shape), function()
      local args = inputs { plus = kpl.sum(), out = kpl.view("double", { #lengths, 4 }) }
      args.before = kpl.view("double", { #lengths, 2, 1500 })
      kpl.parallel_for(policy(shape), args, body)
      for n, length in ipairs(lengths) do
        local prefixes, total = scan(row(n))
        local expected = { reduce(row(n), 256, 0.0, add), reduce(row(n), 32, 0.0, add), total, total }
        assert.view_equal(expected, args.out:sub(n - 1, kpl.ALL))
        for kind = 0, 1 do assert.view_equal(prefixes, args.before:sub(n - 1, kind, { 0, length })) end
      end
      assert.equal("0f24614c26bc60b5", bits.digest { args.out:to_table(), args.before:to_table() })
    end)
  end
end)

describe("any reducer works", function()
  local affine = kpl.struct("affine", "uint32_t scale, shift;")
  local reducers = {
    least = kpl.minloc(),
    both = kpl.combine { count = kpl.sum "int", range = kpl.minmax() },
    bins = kpl.array(kpl.sum(), 100),
    compose = kpl.reducer {
      type = affine,
      init = "acc.scale = 1;",
      join = "acc.shift = acc.shift * other.scale + other.shift; acc.scale *= other.scale;",
    },
  }
  local body = [[
    const int64_t lo = kpl_begin(x, 1), hi = lo + length(league_rank);
    KPL_TEAM_REDUCE(best, with.least, j, lo, hi) {
      if (x(league_rank, j) < best.val) best.val = x(league_rank, j), best.loc = j;
    }
    KPL_TEAM_REDUCE(positive, with.both, j, lo, hi) {
      if (x(league_rank, j) <= 0) continue;
      KPL_VECTOR_REDUCE(three, with.both, k, 0, 3) three.count++;
      positive.count += three.count;
      positive.range.max = kpl_max(positive.range.max, x(league_rank, j));
    }
    KPL_TEAM_REDUCE(h, with.bins, j, lo, hi) { h[(j - lo) % 3] += x(league_rank, j); }
    KPL_TEAM_SCAN(f, with.compose, j, lo, hi) { f.scale *= 3, f.shift = f.shift * 3 + (j - lo); }
    if (team_rank == team_size - 1) KPL_MEMBER_SINGLE {
      const double results[] = {(double)best.loc, (double)positive.count, positive.range.max,
                                h[1], h[99], (double)f.shift};
      for (int n = 0; n < 6; n++) out(league_rank, n) = results[n];
    }
  ]]

  local function plain(items)
    local best, count, most, second, shift = nil, 0, -math.huge, {}, 0
    for n, item in ipairs(items) do
      if not best or item < items[best] then best = n end
      if item > 0 then count, most = count + 3, math.max(most, item) end
      second[n], shift = (n - 1) % 3 == 1 and item or 0.0, (shift * 3 + n - 1) % 2 ^ 32
    end
    return { best and FIRST + best - 1 or -1, count, most, reduce(second, 8, 0.0, add), 0, shift }
  end

  for _, shape in ipairs(#shapes > 6 and shapes or { { AUTO, 1 }, { 5, 4 } }) do
    it("in teams of " .. name(shape), function()
      local args = inputs { with = reducers, out = kpl.view("double", { #lengths, 6 }) }
      kpl.parallel_for(policy(shape), args, body, { checked = shape[1] == 5 })
      assert.view_equal(list(#lengths, function(n) return plain(row(n + 1)) end), args.out)
    end)
  end
end)

describe("complex sums, products and quotients", function()
  for _, shape in ipairs(#shapes > 6 and shapes or { { AUTO, AUTO }, { 5, 4 } }) do
    it("have pinned bits in teams of " .. name(shape), function()
      local args = inputs { plus = kpl.sum "complex64", times = kpl.prod "complex128" }
      args.out = kpl.view("complex128", { #lengths, 2 })
      kpl.parallel_for(policy(shape), args, [[
        const int64_t lo = kpl_begin(x, 1), hi = lo + length(league_rank);
        KPL_TEAM_REDUCE(sum, plus, j, lo, hi) sum += 1 / kpl_complex(x(league_rank, j), j);
        KPL_VECTOR_SCAN(turn, times, j, lo, hi)
          turn *= kpl_complex(x(league_rank, j), 1) / kpl_complex(x(league_rank, j), -1);
        KPL_SINGLE out(league_rank, 0) = sum, out(league_rank, 1) = turn;
      ]])
      local x, sum, turn = rows[2][1], args.out:get(1, 0), args.out:get(#lengths - 1, 1)
      assert.near(x / (x * x + FIRST * FIRST), sum.re, 1e-7)
      assert.near(1, turn.re ^ 2 + turn.im ^ 2, 1e-12)
      assert.equal("2947eb623eb56847", bits.digest(args.out:to_table()))
    end)
  end
end)

describe("a team's other built-ins", function()
  local library = kpl.library [[
    int64_t place(void) { return (kpl_league_rank() * kpl_team_size() + kpl_team_rank()) * 2; }
  ]]
  for _, shape in ipairs { { AUTO, AUTO }, { 3, 4 } } do
    it("work in teams of " .. name(shape), function()
      local seen, wrong = kpl.view("int", { #lengths, 300 }), kpl.view("int", {})
      local args = { seen = seen, wrong = wrong, mine = kpl.member_scratch("int64", { 2, 200 }) }
      args.far, args.common = kpl.member_scratch("int8", 3, 1), kpl.scratch("int", 1)
      kpl.parallel_for(policy(shape), args, [[
        KPL_TEAM_VECTOR_FOR(j, 10, 300) { seen(league_rank, j) += j; }
        KPL_VECTOR_FOR(k, 0, 200) { mine(1, k) = place() + k; }
        KPL_MEMBER_SINGLE far(2) = team_rank % 100;
        KPL_SINGLE common(0) = 7;
        kpl_team_barrier();
        int product = 1, lane = -1;
        KPL_VECTOR_FOR(k, 0, 5) { product *= k + 1, lane = lane < 0 ? k : lane; }
        const int all = kpl_vector_prod(product), first = kpl_vector_broadcast(lane, 0);
        if (mine(1, 199) != (league_rank * team_size + team_rank) * 2 + 199 || far(2) != team_rank % 100 ||
            common(0) != 7 || all != 120 || first != 0 || kpl_extent(mine, 1) != 200)
          wrong() = 1;
      ]], { use = { library } })
      local once = list(300, function(j) return j >= 10 and j or 0 end)
      assert.view_equal(list(#lengths, function() return once end), seen)
      assert.equal(0, wrong:get())
    end)
  end
end)

describe("a team's reductions and scans", function()
  it("take any bounds", function()
    local y = kpl.view("int64", 4)
    kpl.parallel_for(kpl.team(1, 8), { y = y, plus = kpl.sum "int64" }, [[
      KPL_TEAM_REDUCE(a, plus, j, INT64_MAX - 5, INT64_MAX) a += INT64_MAX - j;
      KPL_TEAM_SCAN(b, plus, j, INT64_MAX - 5, INT64_MAX) b += INT64_MAX - j;
      KPL_TEAM_REDUCE(c, plus, j, INT64_MAX, INT64_MIN) c++;
      KPL_TEAM_SCAN(d, plus, j, INT64_MAX, INT64_MIN) d++;
      KPL_SINGLE y(0) = a, y(1) = b, y(2) = c, y(3) = d;
    ]])
    assert.view_equal({ 15, 15, 0, 0 }, y)
  end)

  for title, start in pairs { ["that kpl reads"] = "", ["that kpl does not read"] = "#if __LINE__\n#endif\n" } do
    it("leave every ordinary name to the user, in code " .. title, function()
      local one, q = kpl.const(kpl.int64(1)), kpl.list("int", 1)
      kpl.parallel_for(kpl.team(1, 2), {
        q = q, lo = kpl.sum "int", after = kpl.max "int", first = one, plan = one, view = one, x = { 2 },
        begin = kpl.from_table("int", { 5 }), conclude = kpl.from_table("int", { 7 }),
      }, start .. [[
        KPL_TEAM_REDUCE(in, lo, hi, first, begin(0)) in += hi;
        KPL_TEAM_SCAN(terms, after, j, 0, conclude(0)) terms = kpl_max(terms, (int)j);
        KPL_VECTOR_SCAN(total, lo, j, 0, 3) total += x[0];
        KPL_TEAM_REDUCE(refusal, lo, j, 0, 1) refusal++;
        KPL_TEAM_FOR(fault, 0, 1) kpl_push(q, in + terms + total + refusal + plan + view);
      ]])
      assert.view_equal({ 10 + 6 + 6 + 3 }, q:view())
    end)
  end

  it("leave room for the scratch of an automatic team's members", function()
    local y = kpl.view("double", 1)
    local args = { y = y, own = kpl.member_scratch("double", 250), plus = kpl.array(kpl.sum(), 16) }
    kpl.parallel_for(kpl.team(1), args, [[
      own(0) = 1;
      KPL_TEAM_REDUCE(s, plus, j, 0, 7) s[0] += own(0);
      KPL_SINGLE y(0) = s[0];
    ]])
    assert.equal(7, y[0])
  end)
end)

describe("a mistake names its cause", function()
  local function launch(body, teams)
    return function()
      kpl.parallel_for(teams or kpl.team(2, 4), { plus = kpl.sum(), two = 2, rng = kpl.random_pool(1) }, body)
    end
  end

  it("before anything runs", function()
    raises(launch("KPL_TEAM_REDUCE(s, plus, j, 0, 9) s += j;", 5), "reducer 'plus'", "team policy")
    raises(launch "KPL_TEAM_REDUCE(s, two, j, 0, 9) s += j;", "must be an argument that is a reducer")
    raises(launch "KPL_TEAM_REDUCE(s, plus, j, 0, 9) { if (j > 3) break; }", "break cannot be used in KPL_TEAM_REDUCE")
    raises(launch "KPL_VECTOR_SCAN(s, plus, j, 0, 9) { return; }", "return cannot be used in KPL_VECTOR_SCAN")
    raises(launch "KPL_TEAM_SCAN(s, plus, j, 0, 9) s += kpl_rand_double(rng);", "cannot draw random numbers")
    raises(launch "KPL_SINGLE { KPL_TEAM_REDUCE(s, plus, j, 0, 9) s += j; }", "only some members", "KPL_SINGLE")
    raises(launch "if (two) KPL_TEAM_REDUCE(s, plus, j, 0, 9) s += j;", "needs braces")
    raises(launch "KPL_TEAM_REDUCE(s, plus, j, 0, 9) s += j++;", "the counter 'j' of KPL_TEAM_REDUCE is read-only")
    raises(launch(("KPL_TEAM_REDUCE(s, plus, j, 0, 9) s += j;"):rep(2)), "'s' is already declared")
    raises(launch "double y = plus;", "'plus' is a reducer")
    raises(function()
      kpl.parallel_for(kpl.team(1), { h = kpl.array(kpl.sum(), 5000) }, "KPL_TEAM_REDUCE(s, h, j, 0, 9) s[j]++;")
    end, "the limit within a team is 32")
    raises(function() kpl.parallel_for(3, { s = kpl.member_scratch("int", 2) }, "s(0) = 1;") end, "needs a team policy")
  end)

  it("when the reducers do not fit a GPU's shared memory together", function()
    if not kpl.space():is_gpu() then return end
    raises(function()
      kpl.parallel_for(kpl.team(1, 8), { a = kpl.array(kpl.sum(), 4000), b = kpl.array(kpl.max(), 4000) },
        "KPL_TEAM_REDUCE(s, a, j, 0, 9) s[j]++; KPL_TEAM_REDUCE(t, b, j, 0, 9) t[j] = 1;")
    end, "the reducers among the arguments take 62.5 KiB", "47.0 KiB")
  end)

  it("when only some members of a CPU's team come to a reduction", function()
    local teams = kpl.team(2, 4, { space = "serial" })
    raises(launch("if (team_rank) { KPL_TEAM_REDUCE(s, plus, j, 0, 9) s += j; }", teams), "only some members of team 0")
    launch("KPL_TEAM_REDUCE(s, plus, j, 0, 9) s += j;", teams)()
  end)
end)
