-- Throws darts with normal errors in x and y, and holds their distances from the bull against Rayleigh's law.
-- One reduction gives the mean, the worst throw and a histogram, with the same bits on every space.
--
--   kpl examples/monte_carlo.lua [DARTS]

local kpl = require "kpl"

local darts = assert(tonumber(arg[1] or 2e7), "DARTS must be a number")
local rings, width = 12, 0.25 -- the last ring has no outer edge

local tally = kpl.combine { sum = kpl.sum(), worst = kpl.max "double", hits = kpl.array(kpl.sum "int64", rings) }
local got = kpl.parallel_reduce("throw", darts, { rng = kpl.random_pool(42), rings = rings, width = width }, [[
  double x = kpl_rand_normal(rng);
  double y = kpl_rand_normal(rng);
  double distance = sqrt(x * x + y * y);
  acc.sum += distance;
  acc.worst = kpl_max(acc.worst, distance);
  acc.hits[(int)kpl_min(distance / width, rings - 1)] += 1;
]], tally)

--- The share of darts that should land outside the first `ring` rings.
local function beyond(ring) return ring < rings and math.exp(-(ring * width) ^ 2 / 2) or 0 end

local chi_squared = 0
for ring, hits in ipairs(got.hits) do
  local expected = darts * (beyond(ring - 1) - beyond(ring))
  chi_squared = chi_squared + (hits - expected) ^ 2 / expected
  print(("%4.2f %11d %s"):format((ring - 1) * width, hits, ("#"):rep(math.floor(300 * hits / darts))))
end

local mean, law, deviation = got.sum / darts, math.sqrt(math.pi / 2), math.sqrt((2 - math.pi / 2) / darts)
print(("mean distance %.6f, expected %.6f +- %.6f; worst throw %.3f"):format(mean, law, deviation, got.worst))
print(("chi-squared %.1f, with %d degrees of freedom"):format(chi_squared, rings - 1))
assert(math.abs(mean - law) < 5 * deviation and chi_squared < 50, "the darts do not follow the law")

-- The first of the same darts, counted in squares, make darts.png.
local board = kpl.view("board", "int32", { 64, 64 })
kpl.parallel_for("draw", math.min(darts, 1e5), { rng = kpl.random_pool(42), board = kpl.scatter(board) }, [[
  double x = 32 + 10 * kpl_rand_normal(rng);
  double y = 32 + 10 * kpl_rand_normal(rng);
  if (x >= 0 && x < 64 && y >= 0 && y < 64) board((int)y, (int)x) += 1;
]])
kpl.io.save_png("darts.png", board, { scale = 4 })
