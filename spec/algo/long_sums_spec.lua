-- Long sums in single precision, by the algorithms inside a kernel.

local kpl = require "kpl"
local support = require "spec.support"

local round = support.bits.round_to_float

describe("an AUTO team", function()
  it("keeps a long sum and its prefixes accurate", function()
    local n, item = support.size(3e6, 3e5) + 7, round(1 / 255)
    local x, inclusive, exclusive = kpl.view("float", n), kpl.view("float", n), kpl.view("float", n)
    local totals = kpl.view("float", 2)
    kpl.deep_copy(x, item)
    kpl.parallel_for(kpl.team(1), { x = x, inclusive = inclusive, exclusive = exclusive, totals = totals }, [[
      const float sum = kpl_team_reduce(x), squares = kpl_team_transform_reduce(x, x, 1);
      kpl_team_inclusive_scan(x, inclusive);
      kpl_team_exclusive_scan(x, exclusive);
      KPL_SINGLE { totals(0) = sum, totals(1) = squares; }
    ]])
    local function assert_close(want, got) assert.near(want, got, 5e-5 * want) end
    assert_close(n * item, totals:get(0))
    assert_close(1 + n * item * item, totals:get(1))
    for _, j in ipairs { 1023, 1024, 1025, 2048, math.floor(n / 2), n - 1 } do
      assert_close((j + 1) * item, inclusive:get(j))
      assert_close(j * item, exclusive:get(j))
    end
  end)

  it("folds each term once, wherever the last run ends", function()
    local longest = support.size(2 ^ 21 + 1025, 2 ^ 18 + 1025)
    local x, out = kpl.view("double", longest), kpl.view("double", longest)
    kpl.parallel_for(longest, { x = x }, "x(i) = i + 1;")
    for _, n in ipairs { 0, 1024, 1025, 2048, 2049, math.floor(longest / 2) + 512, longest } do
      local wrong = kpl.parallel_reduce(kpl.team(1), { x = x, out = out, n = kpl.int64(n) }, [[
        const auto terms = kpl_subspan(x, 0, n);
        acc += kpl_team_reduce(terms, 5) != 5 + n * (n + 1) / 2;
        kpl_team_exclusive_scan(terms, out, 5);
        KPL_TEAM_FOR(j, 0, n) { acc += out(j) != 5 + j * (j + 1) / 2; }
      ]])
      assert.equal(0, wrong, n .. " terms")
    end
  end)
end)

describe("a team of one member, and a thread alone,", function()
  it("fold from left to right, as their bits are promised", function()
    local x, want = kpl.view("float", 5000), 0
    kpl.deep_copy(x, 0.1)
    for _ = 1, 5000 do want = round(want + round(0.1)) end
    assert.equal(want, kpl.parallel_reduce(kpl.team(1, 1), { x = x }, "acc += kpl_team_reduce(x);"))
    assert.equal(want, kpl.parallel_reduce(kpl.team(1), { x = x }, "KPL_SINGLE { acc += kpl_reduce(x); }"))
  end)
end)
