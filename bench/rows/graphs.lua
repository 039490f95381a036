-- kpl on whole time steps, which are plain kernels recorded as a graph. Each row also times the same graph with
-- `optimize = false`, as a peer.

local kpl = require "kpl"
local graphs = require "lib.graphs"
local problem = require "lib.problem"
local timing = require "lib.timing"

local formulas = problem.formulas "graphs"

local steps, water_steps = 48, 50 -- In one sample, as in peers/rows/graphs.hpp.

local function flat(view) return view:zero_based():reshape { view:size() } end

local function digest(view) return problem.digest(view:size(), { x = flat(view) }, "fabs(x(i))") end

--- The functions that start a view at a formula of problems/graphs.h, and check one element in 61 after some steps.
local function follow(formula, view, taken, tolerance)
  local function after(count, p) return ("%s(%d, %s, %d)"):format(formula, count, p, view:extent(0)) end
  local function start() formulas:filled(view, after(0, "i")) end
  local function check()
    local is_wrong = ("!(fabs(x(61 * i) - %s) <= %g)"):format(after(taken, "61 * i"), tolerance)
    local wrong = formulas:total(math.ceil(view:size() / 61), { x = flat(view) }, is_wrong)
    if wrong ~= 0 then error(("%d items of %s are wrong"):format(wrong, view:label()), 0) end
    return digest(view)
  end
  return start, check
end

--- Times two launches of `advance(to, from)`, which swap the buffers `u` and `other`.
local function time_swaps(advance, u, other, formula, taken, tolerance)
  kpl.deep_copy(u, 1)
  kpl.deep_copy(other, 1)
  local start, check = follow(formula, u, taken, tolerance)
  local function step()
    advance(other, u)
    advance(u, other)
  end
  return graphs.time { step = step, replays = taken / 2, steps = taken, start = start, check = check }
end

--- The step of examples/heat.lua.
local function heat_3d(size)
  local n = size.cube
  local bounds, cells = { { -1, n }, { -1, n }, { -1, n } }, kpl.mdrange({ 0, 0, 0 }, { n, n, n })
  local function advance(to, from)
    kpl.parallel_for("step", cells, { to = to, u = from, rate = 1 / 8 }, [[
      double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) +
                      u(i, j, k + 1);
      to(i, j, k) = u(i, j, k) + rate * (around - 6 * u(i, j, k));
    ]])
  end
  local u, other = kpl.offset_view("u", "double", bounds), kpl.offset_view("other", "double", bounds)
  return time_swaps(advance, u, other, "heat_after", kpl.space():is_gpu() and steps or steps / 2, 1e-9)
end

local function jacobi(size, type, tolerance)
  local n = math.floor(math.sqrt(size.n)) - 24
  local cells = kpl.mdrange({ 1, 1 }, { n - 1, n - 1 })
  local function advance(to, from)
    kpl.parallel_for("jacobi", cells, { to = to, u = from, fifth = kpl.cast(type, 0.2) }, [[
      to(i, j) = fifth * (u(i, j) + u(i, j - 1) + u(i, j + 1) + u(i - 1, j) + u(i + 1, j));
    ]])
  end
  local u, other = kpl.view("u", type, { n, n }), kpl.view("other", type, { n, n })
  return time_swaps(advance, u, other, "jacobi_after", steps, tolerance)
end

local function fdtd_2d(size)
  local n, fields = size.side, {}
  for _, name in ipairs { "ex", "ey", "hz" } do fields[name] = kpl.view(name, "double", { n, n }) end
  local function from(i, j) return kpl.mdrange({ i, j }, { n - 1, n - 1 }) end
  local function step()
    kpl.parallel_for("ey", from(1, 0), fields, [[ ey(i, j) -= 0.5 * (hz(i, j) - hz(i - 1, j)); ]])
    kpl.parallel_for("ex", from(0, 1), fields, [[ ex(i, j) -= 0.5 * (hz(i, j) - hz(i, j - 1)); ]])
    kpl.parallel_for("hz", from(0, 0), fields, [[
      hz(i, j) -= 0.7 * (ex(i, j + 1) - ex(i, j) + ey(i + 1, j) - ey(i, j));
    ]])
  end
  -- The trials leave every field at 0, so only hz needs a start.
  local start, check = follow("hz_after", fields.hz, steps, 1e-9)
  return graphs.time { step = step, replays = steps, steps = steps, start = start, check = check }
end

local function chain_items(size) return math.floor(size.n / 2) end

--- A sample is one replay, since each replay would overwrite the result of the one before.
local function fused_chain(size)
  local n, dot, temporaries = chain_items(size), kpl.view("dot", "double", {}), {}
  local views = { x = problem.waves("x", n), y = problem.waves("y", n, problem.shift) }
  for index, name in ipairs { "a", "b", "c", "d", "e" } do
    views[name] = kpl.view(name, "double", n)
    temporaries[index] = views[name]
  end
  local function step()
    kpl.parallel_for("a", n, views, [[ a(i) = 2 * x(i) + y(i); ]])
    kpl.parallel_for("b", n, views, [[ b(i) = fabs(a(i)); ]])
    kpl.parallel_for("c", n, views, [[ c(i) = 0.5 * b(i) - x(i); ]])
    kpl.parallel_for("d", n, views, [[ d(i) = c(i) > y(i) ? c(i) : y(i); ]])
    kpl.parallel_for("e", n, views, [[ e(i) = d(i) + a(i); ]])
    kpl.parallel_reduce("dot", n, views, [[ acc += e(i) * x(i); ]], { into = dot })
  end
  return graphs.time {
    step = step, discard = temporaries, replays = 1, steps = 1, turns = timing.most_turns,
    start = function() dot:set(0) end,
    check = function() return problem.check_value(dot:get(), formulas:total(1, {}, ("chain_dot(%d)"):format(n))) end,
  }
end

local water_side = 258 -- As in problems/graphs.h.

--- A finite-volume step of shallow water that carries a dye, with Rusanov's fluxes. The walls reflect, and the dye
--- seeps in through the west one.
local function water_step(state)
  local n = water_side - 2
  local wall, all = kpl.range(1, n + 1), kpl.mdrange({ 0, 0 }, { n + 2, n + 2 })
  local function from(i, j) return kpl.mdrange({ i, j }, { n + 1, n + 1 }) end
  local constants = { n = kpl.int64(n), g = 1, rate = 0.2 }
  local args = { state, constants }

  kpl.parallel_for("west", wall, args, [[ h(0, i) = h(1, i); hu(0, i) = -hu(1, i); hv(0, i) = hv(1, i); ]])
  kpl.parallel_for("east", wall, args, [[ h(n + 1, i) = h(n, i); hu(n + 1, i) = -hu(n, i); hv(n + 1, i) = hv(n, i); ]])
  kpl.parallel_for("south", wall, args, [[ h(i, 0) = h(i, 1); hu(i, 0) = hu(i, 1); hv(i, 0) = -hv(i, 1); ]])
  kpl.parallel_for("north", wall, args, [[ h(i, n + 1) = h(i, n); hu(i, n + 1) = hu(i, n); hv(i, n + 1) = -hv(i, n); ]])
  kpl.parallel_for("dye walls", wall, args, [[
    dye(0, i) = 2;
    dye(n + 1, i) = dye(n, i);
    dye(i, 0) = dye(i, 1);
    dye(i, n + 1) = dye(i, n);
  ]])

  kpl.parallel_for("u", all, args, [[ u(i, j) = hu(i, j) / h(i, j); ]])
  kpl.parallel_for("v", all, args, [[ v(i, j) = hv(i, j) / h(i, j); ]])
  kpl.parallel_for("wave speed", all, args, [[ c(i, j) = sqrt(g * h(i, j)); ]])

  -- Pressure acts on the momentum across a face.
  local conserved = { "h", "hu", "hv", "dye" }
  for _, name in ipairs(conserved) do
    local field = { state, constants, q = state[name], f = state["f_" .. name], pushed = kpl.const(name == "hu") }
    kpl.parallel_for("x flux", from(0, 1), field, [[
      double left = fabs(u(i, j)) + c(i, j), right = fabs(u(i + 1, j)) + c(i + 1, j);
      double sum = q(i, j) * u(i, j) + q(i + 1, j) * u(i + 1, j);
      if (pushed) sum += 0.5 * g * (h(i, j) * h(i, j) + h(i + 1, j) * h(i + 1, j));
      f(i, j) = 0.5 * (sum - (left > right ? left : right) * (q(i + 1, j) - q(i, j)));
    ]])
    field = { state, constants, q = state[name], f = state["g_" .. name], pushed = kpl.const(name == "hv") }
    kpl.parallel_for("y flux", from(1, 0), field, [[
      double left = fabs(v(i, j)) + c(i, j), right = fabs(v(i, j + 1)) + c(i, j + 1);
      double sum = q(i, j) * v(i, j) + q(i, j + 1) * v(i, j + 1);
      if (pushed) sum += 0.5 * g * (h(i, j) * h(i, j) + h(i, j + 1) * h(i, j + 1));
      f(i, j) = 0.5 * (sum - (left > right ? left : right) * (q(i, j + 1) - q(i, j)));
    ]])
  end

  for _, name in ipairs(conserved) do
    local field = { state, constants, q = state[name], fx = state["f_" .. name], fy = state["g_" .. name] }
    kpl.parallel_for("update", from(1, 1), field, [[
      q(i, j) -= rate * (fx(i, j) - fx(i - 1, j) + fy(i, j) - fy(i, j - 1));
    ]])
  end
end

local function small_step()
  local state = {}
  for name in ("h hu hv dye u v c f_h f_hu f_hv f_dye g_h g_hu g_hv g_dye"):gmatch "%S+" do
    state[name] = kpl.view(name, "double", { water_side, water_side })
  end
  local function start()
    for _, name in ipairs { "h", "dye" } do formulas:filled(state[name], "first_depth(i)") end
    for _, name in ipairs { "hu", "hv" } do kpl.deep_copy(state[name], 0) end
  end
  -- No formula gives the answer. But no water may be lost, and the flow must be the same along both axes.
  local function check()
    local n = water_side - 2
    local cells = kpl.mdrange({ 1, 1 }, { n + 1, n + 1 })
    local lost = kpl.parallel_reduce("mass", cells, state, [[ acc += 1 - h(i, j); ]])
    local skew = kpl.parallel_reduce("symmetry", cells, state, [[ acc += fabs(hu(i, j) - hv(j, i)); ]])
    local is_right = math.abs(lost) < 1e-8 and skew < 1e-8
    if not is_right then error(("the water lost %g, and is skewed by %g"):format(lost, skew), 0) end
    return digest(state.h) + digest(state.hu) + digest(state.hv) + digest(state.dye)
  end
  start()
  return graphs.time {
    step = function() water_step(state) end,
    replays = water_steps, steps = water_steps, start = start, check = check, turns = timing.most_turns,
  }
end

---@type Row[]
return {
  { name = "heat_3d", run = heat_3d, tolerance = 1e-9 },
  { name = "jacobi_f32", run = function(size) return jacobi(size, "float", 1e-4) end, tolerance = 1e-5 },
  { name = "jacobi_f64", run = function(size) return jacobi(size, "double", 1e-9) end, tolerance = 1e-9 },
  { name = "fdtd_2d", run = fdtd_2d, tolerance = 1e-9 },
  { name = "fused_chain", run = fused_chain, bytes = function(size) return 16 * chain_items(size) end },
  { name = "small_step", run = small_step, tolerance = 1e-9 },
}
