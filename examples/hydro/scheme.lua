-- The kernels of one time step, one for each formula. They know nothing of graphs or of ranks.
--
-- Density and energy are at the centres of cells, and velocities at nodes. Node (i, j) is the lowest corner of cell
-- (i, j), and face (i, j) is its lower side along x or y. The mesh moves with the gas, by a predictor and a corrector,
-- and the gas is then mapped back onto the fixed mesh, one axis at a time.
--
-- Each kernel also runs on as much of the halo as later ones read. So a step needs only one exchange of halos.

local kpl = require "kpl"

local scheme = { halo = 8 } -- A step reads 7 cells of it. A wall mirrors those, from nodes up to 8 deep.

local state = { "density", "energy", "u", "v" }
local temporaries = {
  "half_pressure", "swept_x", "swept_y", "volume_before", "volume_after", "mass_flux", "energy_flux", "cell_mass",
  "node_flux", "node_mass", "u_flux", "v_flux",
}

local function named_views(names, prefix, new_view, list)
  local views = {}
  for _, name in ipairs(names) do
    views[name] = new_view(prefix .. name)
    list[#list + 1] = views[name]
  end
  return views
end

--- All that the kernels use, by name. Its list `state` must be kept between steps, and its list `temporaries` need not.
---@param run table the parameters of the run
---@param new_view fun(label: string): kpl.View makes a field of doubles, with a halo
function scheme.new_gas(run, new_view)
  local kept, scratch = {}, {}
  local gas = named_views(temporaries, "", new_view, scratch)
  gas.state, gas.temporaries = kept, scratch
  gas.now = named_views(state, "", new_view, kept)
  gas.moved = named_views(state, "moved ", new_view, scratch)
  gas.half_mapped = named_views(state, "half-mapped ", new_view, scratch)
  gas.pressure, gas.viscosity = new_view "pressure", new_view "viscosity"
  gas.time, gas.dt = kpl.view("time", "double", {}), kpl.from_table("double", run.first_dt)

  gas.cells, gas.nx, gas.ny = run.cells, kpl.int64(run.cells[1]), kpl.int64(run.cells[2])
  gas.dx, gas.dy = run.size[1] / run.cells[1], run.size[2] / run.cells[2]
  gas.per_dx, gas.per_dy, gas.volume, gas.per_volume = 1 / gas.dx, 1 / gas.dy, gas.dx * gas.dy, 1 / (gas.dx * gas.dy)
  gas.gamma, gas.most_dt, gas.end_time = run.gamma, run.most_dt, run.end_time
  return gas
end

-- Each formula is written so that its mirror image rounds in the same way. Then no gas crosses a wall.
local formulas = { use = { kpl.library [[
  // Of the nodes at the ends of a cell's lower face along x, and along y.
  #define X_FACE_SUM(f, i, j) (f(i, j) + f(i, j + 1))
  #define Y_FACE_SUM(f, i, j) (f(i, j) + f(i + 1, j))
  // Of the cells around a node: their sum, and twice their rise along x and along y.
  #define AROUND(f) ((f(i - 1, j - 1) + f(i, j - 1)) + (f(i - 1, j) + f(i, j)))
  #define X_RISE(f) ((f(i, j) - f(i - 1, j)) + (f(i, j - 1) - f(i - 1, j - 1)))
  #define Y_RISE(f) ((f(i, j) - f(i, j - 1)) + (f(i - 1, j) - f(i - 1, j - 1)))
  // So many places along the axis that is being mapped, and so many across it.
  #define AT(f, along, across) f(i + (along) * di + (across) * dj, j + (along) * dj + (across) * di)
  #define FOUR(f, first) AT(f, first, 0), AT(f, first + 1, 0), AT(f, first + 2, 0), AT(f, first + 3, 0)

  double upwind(double flux, double below, double above) { return flux > 0 ? below : above; }

  // The value that a flux carries from b to c, or from c to b, where a to d lie in a row. It takes the part `width`
  // of its donor's width, and the part `share` of the volume or the mass that the value is a mean over. The slope is
  // van Leer's, which makes no new extremum.
  double carried(double flux, double width, double share, double a, double b, double c, double d) {
    double donor = upwind(flux, b, c), behind = donor - upwind(flux, a, d), ahead = upwind(flux, c, b) - donor;
    double third_order = ((1 + width) * fabs(behind) + (2 - width) * fabs(ahead)) * (1.0 / 6);
    double slope = copysign(kpl_min(kpl_min(fabs(behind), fabs(ahead)), third_order), ahead);
    return donor + (behind * ahead > 0 ? (1 - share) * slope : 0);
  }
]] } }

--- The block, with so many more cells below and above it along x, and along y.
local function grown(block, x_below, x_above, y_below, y_above)
  local x_lo, x_hi = block:bounds(0)
  local y_lo, y_hi = block:bounds(1)
  return kpl.mdrange({ x_lo - x_below, y_lo - y_below }, { x_hi + x_above, y_hi + y_above })
end

--- Fills the halo beyond the walls that the block touches with the mirror image of the gas.
function scheme.reflect(gas, block)
  local depth = scheme.halo - 1
  local x_lo, x_hi = block:bounds(0)
  local y_lo, y_hi = block:bounds(1)
  local nx, ny = gas.cells[1], gas.cells[2]
  local has = { west = x_lo == 0, east = x_hi > nx, south = y_lo == 0, north = y_hi > ny }
  if has.west or has.east then
    kpl.parallel_for("x walls", kpl.mdrange({ 1, y_lo }, { depth + 1, y_hi }), { gas.now, gas, has = has }, [[
      if (has.west) {
        density(-i, j) = density(i - 1, j), energy(-i, j) = energy(i - 1, j);
        u(-i, j) = -u(i, j), v(-i, j) = v(i, j);
      }
      if (has.east) {
        density(nx + i - 1, j) = density(nx - i, j), energy(nx + i - 1, j) = energy(nx - i, j);
        u(nx + i, j) = -u(nx - i, j), v(nx + i, j) = v(nx - i, j);
      }
    ]])
  end
  if has.south or has.north then
    local first, past = has.west and -depth or x_lo, has.east and x_hi + depth - 1 or x_hi
    kpl.parallel_for("y walls", kpl.mdrange({ first, 1 }, { past, depth + 1 }), { gas.now, gas, has = has }, [[
      if (has.south) {
        density(i, -j) = density(i, j - 1), energy(i, -j) = energy(i, j - 1);
        u(i, -j) = u(i, j), v(i, -j) = -v(i, j);
      }
      if (has.north) {
        density(i, ny + j - 1) = density(i, ny - j), energy(i, ny + j - 1) = energy(i, ny - j);
        u(i, ny + j) = u(i, ny - j), v(i, ny + j) = -v(i, ny - j);
      }
    ]])
  end
end

--- Finds the pressure and the viscosity around a block, and leaves in `rate` one over the longest step that is stable.
function scheme.assess(gas, block, rate)
  local args = { gas.now, gas }
  kpl.parallel_for("ideal gas", grown(block, 7, 5, 7, 5), args, [[
    pressure(i, j) = (gamma - 1) * density(i, j) * energy(i, j);
  ]])

  -- The viscosity is quadratic in the rate at which the gas is squeezed along the gradient of its pressure.
  local cells = grown(block, 6, 4, 6, 4)
  kpl.parallel_for("viscosity", cells, args, [[
    double du_dx = 0.5 * per_dx * (X_FACE_SUM(u, i + 1, j) - X_FACE_SUM(u, i, j));
    double dv_dy = 0.5 * per_dy * (Y_FACE_SUM(v, i, j + 1) - Y_FACE_SUM(v, i, j));
    double shear = 0.5 * per_dy * (Y_FACE_SUM(u, i, j + 1) - Y_FACE_SUM(u, i, j)) +
                   0.5 * per_dx * (X_FACE_SUM(v, i + 1, j) - X_FACE_SUM(v, i, j));
    double px = 0.5 * per_dx * (pressure(i + 1, j) - pressure(i - 1, j));
    double py = 0.5 * per_dy * (pressure(i, j + 1) - pressure(i, j - 1));
    double squeeze = (du_dx * px * px + dv_dy * py * py + shear * px * py) / kpl_max(px * px + py * py, 1e-16);
    double px2 = kpl_max(px * px, 1e-32), py2 = kpl_max(py * py, 1e-32);
    double width2 = (px2 + py2) / kpl_max(px2 * per_dx * per_dx, py2 * per_dy * per_dy);
    double q = 2 * density(i, j) * width2 * squeeze * squeeze;
    viscosity(i, j) = squeeze < 0 && du_dx + dv_dy < 0 ? q : 0;
  ]], formulas)

  -- Sound may cross 0.7 of a cell in a step, the gas may cross 0.5, and a cell may lose 0.7 of its volume.
  kpl.parallel_reduce("fastest rate", cells, args, [[
    double sound = sqrt((gamma * pressure(i, j) + 2 * viscosity(i, j)) / density(i, j)) * kpl_max(per_dx, per_dy);
    double west = 0.5 * per_dx * X_FACE_SUM(u, i, j), east = 0.5 * per_dx * X_FACE_SUM(u, i + 1, j);
    double south = 0.5 * per_dy * Y_FACE_SUM(v, i, j), north = 0.5 * per_dy * Y_FACE_SUM(v, i, j + 1);
    double flow = kpl_max(kpl_max(fabs(west), fabs(east)), kpl_max(fabs(south), fabs(north)));
    acc = kpl_max(acc, kpl_max(kpl_max(sound, (west - east) + (south - north)) * (1 / 0.7), flow * (1 / 0.5)));
  ]], kpl.max "double", { use = formulas.use, into = rate })
end

--- Sets the next step from the rates of all parts of the gas, and moves the clock on.
function scheme.choose_dt(gas, rates)
  kpl.parallel_for("choose dt", 1, { gas, rates = rates }, [[
    double step = kpl_min(1.5 * dt(), most_dt);
    for (int n = 0; n < kpl_extent(rates, 0); n++) step = kpl_min(step, 1 / rates(n));
    dt() = kpl_min(step, end_time - time());
    time() = dt() < step ? end_time : time() + step;
  ]])
end

local function move_mesh(gas, block)
  local args = { gas.now, gas, to = gas.moved }
  kpl.parallel_for("predict", grown(block, 6, 4, 6, 4), args, [[
    double growth = 0.25 * dt() * (per_dx * (X_FACE_SUM(u, i + 1, j) - X_FACE_SUM(u, i, j)) +
                                   per_dy * (Y_FACE_SUM(v, i, j + 1) - Y_FACE_SUM(v, i, j)));
    double heat = density(i, j) * energy(i, j) - (pressure(i, j) + viscosity(i, j)) * growth;
    half_pressure(i, j) = (gamma - 1) * heat / (1 + growth);
  ]], formulas)

  kpl.parallel_for("accelerate", grown(block, 5, 4, 5, 4), args, [[
    double push = 2 * dt() / AROUND(density);
    to.u(i, j) = u(i, j) - push * per_dx * (X_RISE(half_pressure) + X_RISE(viscosity));
    to.v(i, j) = v(i, j) - push * per_dy * (Y_RISE(half_pressure) + Y_RISE(viscosity));
  ]], formulas)

  kpl.parallel_for("sweep x faces", grown(block, 5, 4, 5, 3), args, [[
    swept_x(i, j) = 0.25 * dt() * dy * (X_FACE_SUM(u, i, j) + X_FACE_SUM(to.u, i, j));
  ]], formulas)
  kpl.parallel_for("sweep y faces", grown(block, 5, 3, 5, 4), args, [[
    swept_y(i, j) = 0.25 * dt() * dx * (Y_FACE_SUM(v, i, j) + Y_FACE_SUM(to.v, i, j));
  ]], formulas)

  kpl.parallel_for("correct", grown(block, 5, 3, 5, 3), args, [[
    double growth = ((swept_x(i + 1, j) - swept_x(i, j)) + (swept_y(i, j + 1) - swept_y(i, j))) * per_volume;
    to.energy(i, j) = energy(i, j) - (half_pressure(i, j) + viscosity(i, j)) * growth / density(i, j);
    to.density(i, j) = density(i, j) / (1 + growth);
  ]])
end

--- Moves the mesh back along one axis. The first of a step's two maps also serves the margin that the second reads.
local function map_back(gas, block, is_x, is_first)
  local args = {
    is_first and gas.moved or gas.half_mapped, gas,
    to = is_first and gas.half_mapped or gas.now,
    swept = is_x and gas.swept_x or gas.swept_y,
    swept_across = is_x and gas.swept_y or gas.swept_x,
    di = kpl.const(kpl.int32(is_x and 1 or 0)), dj = kpl.const(kpl.int32(is_x and 0 or 1)),
    is_first = kpl.const(is_first),
  }
  --- Launches over the block, grown below and above along the axis, and then below across it.
  local function launch(label, below, above, across_below, body)
    local across_above = 0
    if is_first then below, across_below, across_above = below + 1, across_below + 4, 3 end
    local range = is_x and grown(block, below, above, across_below, across_above)
      or grown(block, across_below, across_above, below, above)
    kpl.parallel_for((is_x and "x " or "y ") .. label, range, args, body, formulas)
  end

  launch("volumes", 3, 2, 1, [[
    volume_after(i, j) = is_first ? volume + (AT(swept_across, 0, 1) - swept_across(i, j)) : volume;
    volume_before(i, j) = volume_after(i, j) + (AT(swept, 1, 0) - swept(i, j));
  ]])
  launch("face fluxes", 2, 2, 1, [[
    double flow = swept(i, j), room = upwind(flow, AT(volume_before, -1, 0), volume_before(i, j));
    double width = fabs(flow) / room, mass = flow * carried(flow, width, width, FOUR(density, -2));
    double share = fabs(mass) / (room * upwind(flow, AT(density, -1, 0), density(i, j)));
    mass_flux(i, j) = mass;
    energy_flux(i, j) = mass * carried(flow, width, share, FOUR(energy, -2));
  ]])
  launch("cell masses", 2, 1, 1, [[
    cell_mass(i, j) = density(i, j) * volume_before(i, j) + (mass_flux(i, j) - AT(mass_flux, 1, 0));
  ]])
  launch("map cells", 0, 0, 0, [[
    double heat = energy(i, j) * density(i, j) * volume_before(i, j) + (energy_flux(i, j) - AT(energy_flux, 1, 0));
    to.energy(i, j) = heat / cell_mass(i, j);
    to.density(i, j) = cell_mass(i, j) / volume_after(i, j);
  ]])

  -- A node has a quarter of each cell around it. Its flux is the one to the next node.
  launch("node fluxes", 2, 1, 0, [[
    node_flux(i, j) = 0.25 * ((AT(mass_flux, 0, -1) + mass_flux(i, j)) + (AT(mass_flux, 1, -1) + AT(mass_flux, 1, 0)));
  ]])
  launch("node masses", 1, 1, 0, [[
    node_mass(i, j) = 0.25 * AROUND(cell_mass) + (node_flux(i, j) - AT(node_flux, -1, 0));
  ]])
  launch("momentum fluxes", 1, 0, 0, [[
    double flow = node_flux(i, j), share = fabs(flow) / upwind(flow, node_mass(i, j), AT(node_mass, 1, 0));
    u_flux(i, j) = flow * carried(flow, share, share, FOUR(u, -1));
    v_flux(i, j) = flow * carried(flow, share, share, FOUR(v, -1));
  ]])
  launch("map nodes", 0, 0, 0, [[
    double per_mass = 1 / (node_mass(i, j) + (AT(node_flux, -1, 0) - node_flux(i, j)));
    to.u(i, j) = (u(i, j) * node_mass(i, j) + (AT(u_flux, -1, 0) - u_flux(i, j))) * per_mass;
    to.v(i, j) = (v(i, j) * node_mass(i, j) + (AT(v_flux, -1, 0) - v_flux(i, j))) * per_mass;
  ]])
end

--- Takes the block through one step of `gas.dt`. Odd steps map x first, and even steps y.
function scheme.advance(gas, block, is_odd)
  move_mesh(gas, block)
  map_back(gas, block, is_odd, true)
  map_back(gas, block, not is_odd, false)
end

return scheme
