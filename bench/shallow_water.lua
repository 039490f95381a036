-- The application that cold_start.lua times: shallow water in a periodic basin, with dye and drifting floats. It has 25
-- different kernels, of the usual kinds, and so little work that compiling them is nearly all of its first run.

local kpl = require "kpl"

local n, floats, steps = 32, 500, 5

local function field(label) return kpl.offset_view(label, "double", { { -1, n }, { -1, n } }) end
local function fluxes(label) return kpl.offset_view(label, "double", { { 0, 2 }, { -1, n }, { -1, n } }) end

local state = { n = kpl.int32(n), g = 9.81, dt = 0, f = fluxes "f", e = fluxes "e" }
for name in ("h hu hv u v dye dye_x dye_y spin"):gmatch "%S+" do state[name] = field(name) end
for _, name in ipairs { "x", "y" } do state[name] = kpl.view(name, "double", floats) end
for _, name in ipairs { "home", "place", "order" } do state[name] = kpl.view(name, "int32", floats) end
for _, name in ipairs { "count", "start" } do state[name] = kpl.view(name, "int32", n * n) end
state.profile, state.image = kpl.view("profile", "double", n), kpl.view("image", "uint8", { n, n })

local cells, faces = kpl.mdrange({ 0, 0 }, { n, n }), kpl.mdrange({ -1, -1 }, { n, n })

local function start()
  kpl.parallel_for("hump", cells, state, [[
    double a = (i - n / 2) / 4.0, b = (j - n / 2) / 4.0;
    h(i, j) = 1 + 0.2 * exp(-a * a - b * b);
  ]])
  kpl.parallel_for("current", cells, state, [[ hu(i, j) = 0.1 * h(i, j) * sin(2 * M_PI * j / n); ]])
  kpl.parallel_for("stain", cells, state, [[ dye(i, j) = (i / 8 + j / 8) % 2; ]])
  kpl.parallel_for("release", floats, { state, rng = kpl.random_pool(1) }, [[
    x(i) = n * kpl_rand_double(rng);
    y(i) = n * kpl_rand_double(rng);
  ]])
end

local function fill_ghosts(q)
  kpl.parallel_for("wrap x", n, { state, q = q }, [[ q(-1, i) = q(n - 1, i); q(n, i) = q(0, i); ]])
  kpl.parallel_for("wrap y", kpl.range(-1, n + 1), { state, q = q }, [[ q(i, -1) = q(i, n - 1); q(i, n) = q(i, 0); ]])
end

--- Lax and Friedrichs's fluxes, and then the forces that act within a cell.
local function move_water()
  for _, q in ipairs { state.h, state.hu, state.hv, state.dye } do fill_ghosts(q) end
  kpl.parallel_for("velocity", kpl.mdrange(state.h), state, [[
    u(i, j) = hu(i, j) / h(i, j);
    v(i, j) = hv(i, j) / h(i, j);
  ]])
  state.speed = kpl.parallel_reduce("speed", cells, state, [[
    acc = kpl_max(acc, hypot(u(i, j), v(i, j)) + sqrt(g * h(i, j)));
  ]], kpl.max "double")
  state.dt = 0.4 / state.speed
  kpl.parallel_for("x flux", faces, state, [[
    double push = g * (h(i, j) * h(i, j) + h(i + 1, j) * h(i + 1, j)) / 2;
    f(0, i, j) = (hu(i, j) + hu(i + 1, j) - speed * (h(i + 1, j) - h(i, j))) / 2;
    f(1, i, j) = (hu(i, j) * u(i, j) + hu(i + 1, j) * u(i + 1, j) + push - speed * (hu(i + 1, j) - hu(i, j))) / 2;
    f(2, i, j) = (hv(i, j) * u(i, j) + hv(i + 1, j) * u(i + 1, j) - speed * (hv(i + 1, j) - hv(i, j))) / 2;
  ]])
  kpl.parallel_for("y flux", faces, state, [[
    double push = g * (h(i, j) * h(i, j) + h(i, j + 1) * h(i, j + 1)) / 2;
    e(0, i, j) = (hv(i, j) + hv(i, j + 1) - speed * (h(i, j + 1) - h(i, j))) / 2;
    e(1, i, j) = (hu(i, j) * v(i, j) + hu(i, j + 1) * v(i, j + 1) - speed * (hu(i, j + 1) - hu(i, j))) / 2;
    e(2, i, j) = (hv(i, j) * v(i, j) + hv(i, j + 1) * v(i, j + 1) + push - speed * (hv(i, j + 1) - hv(i, j))) / 2;
  ]])
  kpl.parallel_for("advance", cells, { state, q = { state.h, state.hu, state.hv } }, [[
    for (int c = 0; c < 3; c++) q[c](i, j) -= dt * (f(c, i, j) - f(c, i - 1, j) + e(c, i, j) - e(c, i, j - 1));
  ]])
  kpl.parallel_for("friction", cells, state, [[
    double kept = 1 / (1 + 0.01 * dt * hypot(u(i, j), v(i, j)) / pow(h(i, j), 4.0 / 3));
    hu(i, j) *= kept;
    hv(i, j) *= kept;
  ]])
  kpl.parallel_for("rotation", cells, state, [[
    double angle = 0.05 * dt, a = hu(i, j), b = hv(i, j);
    hu(i, j) = a * cos(angle) + b * sin(angle);
    hv(i, j) = b * cos(angle) - a * sin(angle);
  ]])
end

local function carry_dye_and_floats()
  kpl.parallel_for("dye flux", faces, state, [[
    double across = (u(i, j) + u(i + 1, j)) / 2, up = (v(i, j) + v(i, j + 1)) / 2;
    dye_x(i, j) = across * dye(across > 0 ? i : i + 1, j);
    dye_y(i, j) = up * dye(i, up > 0 ? j : j + 1);
  ]])
  kpl.parallel_for("dye", cells, state, [[
    dye(i, j) -= dt * (dye_x(i, j) - dye_x(i - 1, j) + dye_y(i, j) - dye_y(i, j - 1));
  ]])
  kpl.parallel_for("drift", floats, state, [[
    int a = x(i), b = y(i);
    x(i) = fmod(x(i) + dt * u(a, b) + n, n);
    y(i) = fmod(y(i) + dt * v(a, b) + n, n);
  ]])
end

--- Returns the number of floats that it found.
local function sort_floats_by_cell()
  kpl.parallel_for("count", floats, state, [[
    home(i) = (int)x(i) * n + (int)y(i);
    place(i) = kpl_atomic_add(&count(home(i)), 1);
  ]])
  local found = kpl.parallel_scan("starts", n * n, state, [[ if (final) start(i) = acc; acc += count(i); ]],
    kpl.sum "int32", { total = true })
  kpl.parallel_for("order", floats, state, [[ order(start(home(i)) + place(i)) = i; ]])
  return found
end

local function amounts()
  return kpl.parallel_reduce("amounts", cells, state, [[ acc.water += h(i, j); acc.dye += dye(i, j); ]],
    kpl.combine { water = kpl.sum "double", dye = kpl.sum "double" })
end

local function energy()
  return kpl.parallel_reduce("energy", cells, state, [[
    acc += (hu(i, j) * hu(i, j) + hv(i, j) * hv(i, j)) / (2 * h(i, j)) + g * h(i, j) * h(i, j) / 2;
  ]])
end

local function draw()
  kpl.parallel_for("spin", cells, state, [[ spin(i, j) = v(i + 1, j) - v(i - 1, j) - u(i, j + 1) + u(i, j - 1); ]])
  local strongest = kpl.parallel_reduce("strongest", cells, state, [[
    if (fabs(spin(i, j)) > acc.val) acc.val = fabs(spin(i, j)), acc.loc = i * n + j;
  ]], kpl.maxloc "double")
  kpl.parallel_for("shade", cells, { state, most = strongest.val }, [[ image(i, j) = 128 + 127 * spin(i, j) / most; ]])
  kpl.parallel_for("profile", kpl.team(n), state, [[
    double mine = 0;
    KPL_TEAM_FOR(j, 0, n) { mine += h(league_rank, j); }
    double sum = kpl_team_sum(mine);
    KPL_SINGLE { profile(league_rank) = sum / n; }
  ]])
end

start()
local before, first_energy = amounts(), energy()
for _ = 1, steps do
  move_water()
  carry_dye_and_floats()
end
draw()

local after = amounts()
assert(math.abs(after.water - before.water) < 1e-9 and math.abs(after.dye - before.dye) < 1e-9, "the basin leaks")
assert(energy() < first_energy, "the water has gained energy")
assert(sort_floats_by_cell() == floats, "some floats are lost")
