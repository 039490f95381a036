-- Melts a crystal of Lennard-Jones atoms in a periodic box, by velocity Verlet with cell lists, and checks that energy
-- is conserved. The lists come from a stable sort, so the trajectory has the same bits on every space.
--
--   kpl examples/lennard_jones.lua [SIDE [STEPS]]     4 SIDE^3 atoms

local kpl = require "kpl"

local side = assert(tonumber(arg[1] or 10), "SIDE must be a number")
local steps = assert(tonumber(arg[2] or 200), "STEPS must be a number")
local spacing, temperature, cutoff, dt = 1.68, 1.44, 2.5, 0.002 -- in reduced units

local atoms, box = 4 * side ^ 3, side * spacing
local across = math.floor(box / cutoff) -- cells along an edge, each at least a cutoff wide
assert(across >= 3, "SIDE must be at least 5")

local state = {
  x = kpl.view("position", "double", { atoms, 3 }),
  v = kpl.view("velocity", "double", { atoms, 3 }),
  f = kpl.view("force", "double", { atoms, 3 }),
  cell = kpl.view("cell", "int32", atoms), -- sorted, with `atom` beside it
  atom = kpl.view("atom", "int32", atoms),
  first = kpl.view("first", "int32", across ^ 3 + 1), -- where each cell begins in those two
  across = kpl.int32(across),
  box = box,
  cutoff = cutoff,
}

local pool = kpl.random_pool(1)
local lattice = { x = state.x, v = state.v, n = kpl.int64(side), a = spacing, t = temperature, rng = pool }
kpl.parallel_for("lattice", atoms, lattice, [[
  int64_t cube[3] = {i / 4 % n, i / 4 / n % n, i / 4 / n / n}, face = i % 4;
  for (int d = 0; d < 3; d++) {
    x(i, d) = a * (cube[d] + (face == 3 || face == d ? 0.25 : 0.75));
    v(i, d) = sqrt(t) * kpl_rand_normal(rng);
  }
]])

local energies = kpl.combine { kinetic = kpl.sum(), potential = kpl.sum() }
local energy = { kinetic = kpl.view("double", {}), potential = kpl.view("double", {}) }

--- Moves the atoms on by `interval`, and leaves their energies in `energy`. The host does not wait.
local function step(interval)
  state.dt = interval
  kpl.parallel_for("kick and drift", atoms, state, [[
    cell(i) = 0;
    for (int d = 0; d < 3; d++) {
      v(i, d) += dt / 2 * f(i, d);
      x(i, d) += dt * v(i, d);
      x(i, d) -= box * floor(x(i, d) / box);
      cell(i) = cell(i) * across + kpl_min((int)(x(i, d) / box * across), across - 1);
    }
    atom(i) = i;
  ]])
  kpl.algo.sort_by_key(state.cell, state.atom)
  kpl.parallel_for("cell lists", atoms + 1, state, [[
    int last = i < kpl_size(cell) ? cell(i) : kpl_size(first) - 1;
    for (int c = i > 0 ? cell(i - 1) + 1 : 0; c <= last; c++) first(c) = i;
  ]])
  kpl.parallel_reduce("force and kick", atoms, state, [[
    int me = atom(i), home[3] = {cell(i) / across / across, cell(i) / across % across, cell(i) % across};
    double force[3] = {0, 0, 0}, edge = 1 / (cutoff * cutoff * cutoff * cutoff * cutoff * cutoff);
    for (int near = 0; near < 27; near++) {
      int move[3] = {near / 9 - 1, near / 3 % 3 - 1, near % 3 - 1}, c = 0;
      double image[3]; // of this atom, on the near cell's side of the box
      for (int d = 0; d < 3; d++) {
        int to = home[d] + move[d], wraps = (to == across) - (to < 0);
        c = c * across + to - wraps * across;
        image[d] = x(me, d) - wraps * box;
      }
      for (int n = first(c); n < first(c + 1); n++) {
        double r[3] = {image[0] - x(atom(n), 0), image[1] - x(atom(n), 1), image[2] - x(atom(n), 2)};
        double r2 = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
        if (n == i || r2 >= cutoff * cutoff) continue;
        double s6 = 1 / (r2 * r2 * r2);
        for (int d = 0; d < 3; d++) force[d] += 24 * s6 * (2 * s6 - 1) / r2 * r[d];
        acc.potential += 2 * (s6 * (s6 - 1) - edge * (edge - 1)); // half of the pair's, and zero at the cutoff
      }
    }
    for (int d = 0; d < 3; d++) {
      f(me, d) = force[d];
      v(me, d) += dt / 2 * force[d];
      acc.kinetic += v(me, d) * v(me, d) / 2;
    }
  ]], energies, { into = energy })
end

--- Prints the state, and returns the energy of an atom.
local function report(done)
  local kinetic, potential = energy.kinetic:get() / atoms, energy.potential:get() / atoms
  print(("%6d %12.6f %12.6f %12.6f"):format(done, 2 * kinetic / 3, potential, kinetic + potential))
  return kinetic + potential
end

print "  step  temperature    potential        total"
step(0)
local initial, began = report(0), kpl.time()
for done = 1, steps do
  step(dt)
  if done % 50 == 0 or done == steps then
    assert(math.abs(report(done) - initial) < 1e-3, "energy is not conserved")
  end
end
print(("%d atoms on %s: %.3f ms a step"):format(atoms, kpl.space():name(), 1e3 * (kpl.time() - began) / steps))
