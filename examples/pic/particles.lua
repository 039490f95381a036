-- The electrons. Each rank holds those in its own cells, in no order that matters. Positions are in cells, and
-- velocities are half a step behind them.

local kpl = require "kpl"
local mpi = require "kpl.mpi"

local particle = kpl.struct("particle", "double x[2], v[2];")

local helpers = kpl.library [[
  // The field at a point: from the corners of its cell, by the same shares that its charge goes to them.
  double field_at(kpl_ref3_double e, double x, double y, int d) {
    const int64_t a = x, b = y;
    const double s = x - a, t = y - b;
    return (1 - t) * ((1 - s) * kpl_at(e, a, b, d) + s * kpl_at(e, a + 1, b, d))
           + t * ((1 - s) * kpl_at(e, a, b + 1, d) + s * kpl_at(e, a + 1, b + 1, d));
  }

  double wrapped(double x, double cells) {
    if (x >= 0 && x < cells) return x;
    x -= cells * floor(x / cells);
    return x >= 0 && x < cells ? x : 0; // rounding may have left it outside
  }
]]

local Particles = {}
Particles.__index = Particles

function Particles.new(grid, setup)
  return setmetatable({ grid = grid, setup = setup, libraries = { use = { helpers, grid:owner() } } }, Particles)
end

--- Runs a body that changes each particle `p`, and then sends the particles to the ranks that own their cells.
function Particles:move(label, ids, args, body)
  local old = self.all
  local to = kpl.view("destinations", "int32", #old, { init = false, begins = { (old:bounds(0)) } })
  kpl.parallel_for(label, ids, { args, self.setup, all = old, to = to }, "particle p;" .. body .. [[
    if (!isfinite(p.x[0] + p.x[1])) kpl_abort("a particle's position is not finite");
    p.x[0] = wrapped(p.x[0], nx);
    p.x[1] = wrapped(p.x[1], ny);
    all(i) = p;
    to(i) = owner(p.x[0], p.x[1]);
  ]], self.libraries)
  self.all = mpi.migrate(old, to)
  old:free()
  to:free()
end

--- Makes the two beams. A particle depends only on its number, `i`, and so does what it draws from the pool.
function Particles:start()
  local function first_of(rank) return math.floor(self.setup.particles / mpi.size() * rank + 0.5) end
  local lo, hi = first_of(mpi.rank()), first_of(mpi.rank() + 1)
  self.all = kpl.view("particles", particle, hi - lo, { init = false, begins = { lo } })
  self:move("start", kpl.range(lo, hi), { rng = kpl.random_pool(self.setup.seed) }, [[
    // Every cell has the same even pattern of pairs, so that there is little noise to hide the wave.
    const int64_t cell = i / (int64_t)per_cell, pair = i % (int64_t)per_cell / 2;
    const double x = cell / (int64_t)ny + (2 * pair + 1) / per_cell, golden = 0.6180339887498949 * pair;
    p.x[0] = x - ripple * nx / (2 * M_PI) * sin(2 * M_PI * x / nx);
    p.x[1] = cell % (int64_t)ny + golden - floor(golden);
    p.v[0] = i % 2 ? -drift : drift;
    p.v[1] = spread * kpl_rand_normal(rng);
  ]])
end

--- Sends particles that may belong to any rank to their own.
function Particles:send_home() self:move("send home", #self.all, {}, "p = all(i);") end

--- Puts the particles of a cell side by side, so that they find the grid in the cache. It changes no result.
function Particles:sort()
  local cells = kpl.view("cells", "int32", #self.all, { init = false })
  kpl.parallel_for("find cells", #cells, { self.setup, all = self.all, cells = cells }, [[
    cells(i) = (int32_t)all(i).x[0] * (int32_t)ny + (int32_t)all(i).x[1];
  ]])
  kpl.algo.sort_by_key(cells, self.all)
  cells:free()
end

--- Sums, for each cell, the shares of its particles that go to each of its corners. They are whole numbers, so their
--- order does not matter; and one rank makes the whole of each sum, so neither do the ranks.
function Particles:deposit(field)
  local args = { self.setup, all = self.all, shares = kpl.scatter(field.shares:fill(0)) }
  kpl.parallel_for("deposit", #self.all, args, [[
    const int64_t a = all(i).x[0], b = all(i).x[1];
    const double s = all(i).x[0] - a, t = all(i).x[1] - b;
    const int64_t east = s * whole_share, north = t * whole_share, both = s * t * whole_share;
    shares(a, b, 0, 0) += (int64_t)whole_share - east - north + both;
    shares(a, b, 0, 1) += north - both;
    shares(a, b, 1, 0) += east - both;
    shares(a, b, 1, 1) += both;
  ]])
end

--- One leapfrog step.
function Particles:push(field)
  self:move("push", #self.all, { e = field.e }, [[
    p = all(i);
    for (int d = 0; d < 2; d++) p.v[d] -= dt * field_at(kpl_ref(e), p.x[0], p.x[1], d);
    for (int d = 0; d < 2; d++) p.x[d] += dt / h * p.v[d];
  ]])
end

--- The mean kinetic energy, at the time of the positions.
function Particles:energy(field)
  return mpi.parallel_reduce("kinetic energy", #self.all, { self.setup, all = self.all, e = field.e }, [[
    for (int d = 0; d < 2; d++) {
      const double v = all(i).v[d] - dt / 2 * field_at(kpl_ref(e), all(i).x[0], all(i).x[1], d);
      acc += v * v / (2 * particles);
    }
  ]], kpl.exact_sum "double", self.libraries)
end

function Particles:count() return mpi.allreduce(#self.all) end

return Particles
