-- However a CPU's threads come to share a launch or a graph, each item runs once and in the order of the launches.
-- One space is enough.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list = support.list

local space = kpl.space "openmp"
local function view(type, shape) return kpl.view(type, shape, { space = space }) end
local function range(n) return kpl.range(0, n, { space = space }) end

--- Calls `check` under thread counts that divide no size here. The larger needs two rounds at a barrier.
local function with_threads(counts, check)
  local before = space:concurrency()
  finally(function() kpl.configure { threads = before } end)
  for _, threads in ipairs(counts) do
    kpl.configure { threads = threads }
    check()
  end
end

describe("uneven items", function()
  local ITEMS, HEAVY, LAUNCHES = 1001, 100, 6
  -- The first tenth of the items takes nearly all the time. Its value is `item`.
  local slowly = ("volatile int64_t slow = 0; while (slow < (item < %d ? 4000 : 1)) slow++;"):format(HEAVY)

  it("each run once in a range, an mdrange and a league with scratch", function()
    with_threads({ 3, 5 }, function()
      local runs = view("int", ITEMS)
      local cells = kpl.mdrange({ 0, 0, 0 }, { 7, 11, 13 }, { space = space })
      local league, own = kpl.team(ITEMS, 1, { space = space }), kpl.scratch("int64", 1)
      for _ = 1, LAUNCHES do
        kpl.parallel_for(range(ITEMS), { runs = runs }, "int64_t item = i;" .. slowly .. "runs(item) += 1;")
        kpl.parallel_for(cells, { runs = runs },
          "int64_t item = i * 143 + j * 13 + k;" .. slowly .. "runs(item) += 10;")
        kpl.parallel_for(league, { runs = runs, own = own },
          "int64_t item = own(0) = league_rank;" .. slowly .. "runs(*(volatile int64_t *)&own(0)) += 100;")
      end
      assert.view_equal(111 * LAUNCHES, runs)
    end)
  end)

  it("each count once in a reduction and a scatter", function()
    with_threads({ 3, 5 }, function()
      local bins = view("int", 7)
      for _ = 1, LAUNCHES do
        local body = "int64_t item = i;" .. slowly .. "acc += item; bins(item % 7) += 1;"
        local sum = kpl.parallel_reduce(range(ITEMS), { bins = kpl.scatter(bins) }, body, kpl.sum "int64")
        assert.equal(ITEMS * (ITEMS - 1) / 2, tonumber(sum))
      end
      assert.view_equal(ITEMS / 7 * LAUNCHES, bins)
    end)
  end)
end)

describe("a graph of short steps", function()
  it("lets each step see all that the one before it wrote, at every replay", function()
    local N, REPLAYS, PRIME = 40009, 12, 1000003
    local model = list(N, function(i) return i end)
    for _ = 1, REPLAYS do
      local sum, reversed = 0, list(N, function(i) return (3 * model[N - i] + 1) % PRIME end)
      for i = 1, N do sum = sum + reversed[i] end
      model = list(N, function(i) return (reversed[(i + 20000) % N + 1] + sum % 1000) % PRIME end)
    end
    with_threads({ 2, 3, 19 }, function()
      local args = { u = view("int64", N), v = view("int64", N), shift = view("int64", {}) }
      args.n, args.prime = kpl.int64(N), kpl.int64(PRIME)
      kpl.parallel_for(range(N), args, "u(i) = i;")
      local sum = view("double", {})
      local graph = kpl.graph(function()
        kpl.parallel_for(range(N), args, "v(i) = (3 * u(n - 1 - i) + 1) % prime;")
        kpl.parallel_reduce(range(N), args, "acc += v(i);", { into = sum })
        kpl.parallel_for(range(1), { args, sum = sum }, "shift() = (int64_t)sum() % 1000;")
        kpl.parallel_for(range(N), args, "u(i) = (v((i + 20000) % n) + shift()) % prime;")
      end)
      graph:launch(REPLAYS)
      assert.view_equal(model, args.u)
    end)
  end)
end)
