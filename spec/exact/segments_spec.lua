-- A CPU's sparse copies of a large scatter with `max` must give the bits of atomics, which the race checker uses.
-- KPL_RANDOM_SEED and KPL_RANDOM_CASES choose the cases.
-- One space is enough.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"

local FIRST_SEED = tonumber(os.getenv "KPL_RANDOM_SEED" or 1)
local CASES = tonumber(os.getenv "KPL_RANDOM_CASES" or 24)

local cpu = kpl.space "openmp"

--- Terms of either sign and many sizes, up to `max` itself, in cells that bunch so that some lists fill.
local BODY = [[
  const int64_t cells = kpl_extent(s, 0);
  const int64_t width = i % 3 ? bunch : cells, start = i % 2 ? 0 : cells - width;
  for (int turn = 0; turn < i % 4; turn++) {
    const int64_t cell = kpl_begin(s, 0) + start + kpl_rand_below(rng, width);
    const double size = ldexp(1, -(int)kpl_rand_below(rng, 100));
    const double term = i % 7 ? size * (2 * kpl_rand_double(rng) - 1) : -most;
    s(cell) += term;
    z(cell - kpl_begin(s, 0)) -= kpl_complex(term, size);
  }
]]

local function deposit(case, options)
  local all = kpl.view(case.type, 2 * case.cells, { space = cpu })
  kpl.fill_random(all, kpl.random_pool(1))
  local s = kpl.offset_view(all:sub { 0, case.cells * case.step, case.step }, { -5 })
  local z, most = kpl.view("complex128", case.cells, { space = cpu }), 2 - 2 ^ -52
  local args = { s = kpl.scatter(s, { max = most }), z = kpl.scatter(z, { max = most }), most = most }
  args.bunch, args.rng = kpl.int64(case.bunch), kpl.random_pool(case.seed)
  for _ = 1, 2 do kpl.parallel_for(kpl.range(0, case.items, { space = cpu }), args, BODY, options) end
  return all, z
end

describe("a scatter with max into a large view", function()
  it("has the bits of atomics, whether its lists stay short or fill, on any number of threads", function()
    for seed = FIRST_SEED, FIRST_SEED + CASES - 1 do
      local random = support.random(seed)
      local case = { seed = seed, type = random:pick { "double", "float" }, step = random:integer(1, 2) }
      case.cells, case.items = random:pick { 65537, 17 * 4096, 100003 }, random:pick { 6000, 40000, 150000 }
      case.bunch = random:pick { 1, 100, 5000, 30000 }
      kpl.configure { threads = random:pick { 1, 2, 5 } }
      local expected, expected_z = deposit(case, { checked = "races" })
      local found, found_z = deposit(case)
      local differences = { a = expected, b = found, y = expected_z, z = found_z }
      assert.is_false(kpl.expr("a != b", differences):any() or kpl.expr("y != z", differences):any(), "seed " .. seed)
    end
  end)

  it("has sparse copies, which need no room on a thread's stack", function()
    local result = support.shell.script([[
      local kpl = require "kpl"
      kpl.parallel_for(1e5, { s = kpl.scatter(kpl.view("double", 1e5), { max = 1 }) }, "s(i) += 1;")
    ]], { flags = { "--space", "openmp", "--explain" }, env = { OMP_STACKSIZE = "64K" } })
    support.shell.output(result)
    assert.matches("adds to s exactly, with a sparse copy for each thread", result.stderr)
  end)
end)
