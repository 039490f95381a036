-- Transposes a matrix a tile at a time, through a team's scratch memory, so that reads and writes both run along rows.
--
--   kpl examples/transpose.lua [ROWS [COLUMNS]]

local kpl = require "kpl"

local rows = assert(tonumber(arg[1] or 4000), "ROWS must be a number")
local columns = assert(tonumber(arg[2] or rows + 100), "COLUMNS must be a number")
local side = 32

local a, b = kpl.view("a", "double", { rows, columns }), kpl.view("b", "double", { columns, rows })
kpl.fill_random(a, kpl.random_pool(1))

local across = math.ceil(columns / side)
local teams = kpl.team(math.ceil(rows / side) * across, kpl.AUTO, { vector_length = side })
local args = {
  a = a,
  b = b,
  across = kpl.int64(across),
  side = kpl.const(kpl.int64(side)),
  tile = kpl.scratch("double", { side, side + 1 }), -- the spare column keeps a GPU's memory banks apart
}

local function transpose()
  kpl.parallel_for("transpose", teams, args, [[
    int64_t top = league_rank / across * side, left = league_rank % across * side;
    int64_t height = kpl_min(side, kpl_extent(a, 0) - top), width = kpl_min(side, kpl_extent(a, 1) - left);
    KPL_TEAM_FOR(r, 0, height) {
      KPL_VECTOR_FOR(c, 0, width) { tile(r, c) = a(top + r, left + c); }
    }
    kpl_team_barrier();
    KPL_TEAM_FOR(c, 0, width) {
      KPL_VECTOR_FOR(r, 0, height) { b(left + c, top + r) = tile(r, c); }
    }
  ]])
  kpl.fence()
end

transpose() -- compiles the kernel before the clock starts
local start = kpl.time()
transpose()
local seconds = kpl.time() - start
print(("%d x %d on %s: %.3f ms, %.1f GB/s"):format(
  rows, columns, kpl.space():name(), 1e3 * seconds, 16e-9 * a:size() / seconds))

local wrong = kpl.parallel_reduce("check", kpl.mdrange(a), { a = a, b = b }, "acc += a(i, j) != b(j, i);")
assert(wrong == 0, wrong .. " elements are wrong")
print "every element is in its place"
