-- Solves Poisson's equation on a cube by conjugate gradients, with the matrix in CSR form. The iteration is recorded
-- once as a graph, and its scalars stay in views, so the host waits only to ask whether it has converged.
--
--   kpl examples/cg.lua [SIDE]

local kpl = require "kpl"

--- The 7-point Laplacian on side^3 cells. One scan both counts the entries and puts them in place.
local function poisson(side)
  local rows, entries = side ^ 3, 7 * side ^ 3 - 6 * side ^ 2
  local start, column = kpl.view("start", "int32", rows + 1), kpl.view("column", "int32", entries)
  local value = kpl.view("value", "double", entries)
  kpl.parallel_scan("assemble", rows, { start = start, column = column, value = value, n = kpl.int64(side) }, [[
    int64_t x = i / (n * n), y = i / n % n, z = i % n, offset[7] = {-n * n, -n, -1, 0, 1, n, n * n};
    bool present[7] = {x > 0, y > 0, z > 0, true, z < n - 1, y < n - 1, x < n - 1};
    for (int e = 0; e < 7; e++) {
      if (final && present[e]) {
        column(acc) = i + offset[e];
        value(acc) = e == 3 ? 6 : -1;
      }
      acc += present[e];
    }
    if (final) start(i + 1) = acc;
  ]], kpl.sum "int32")
  return { start = start, column = column, value = value }
end

--- Sets q = A p, and returns p . q, or leaves it in the view `into`.
local function multiply(a, p, q, into)
  return kpl.parallel_reduce("q = A p", q:size(), { start = a.start, column = a.column, a = a.value, p = p, q = q }, [[
    double sum = 0;
    for (int e = start(i), end = start(i + 1); e < end; e++) sum += a(e) * p(column(e));
    q(i) = sum;
    acc += p(i) * sum;
  ]], { into = into })
end

--- A solver of A x = b. `restart` sets x to zero; `graph` takes two iterations; `rr` holds the squared residual.
local function solver(a, b)
  local n = b:size()
  local x, r = kpl.view("x", "double", n), kpl.view("r", "double", n)
  local p, q = kpl.view("p", "double", n), kpl.view("q", "double", n)
  local pq, rr, rr_odd = kpl.view("double", {}), kpl.view("double", {}), kpl.view("double", {})
  -- An exact solution leaves 0 / 0, and the iterations after it must change nothing.
  local use = { kpl.library "double ratio(double a, double b) { return b > 0 ? a / b : 0; }" }

  local function restart()
    kpl.parallel_reduce("restart", n, { b = b, x = x, r = r, p = p }, [[
      x(i) = 0;
      r(i) = p(i) = b(i);
      acc += b(i) * b(i);
    ]], { into = rr })
  end

  local function iterate(old, new)
    multiply(a, p, q, pq)
    kpl.parallel_reduce("residual", n, { r = r, q = q, old = old, pq = pq }, [[
      r(i) -= ratio(old(), pq()) * q(i);
      acc += r(i) * r(i);
    ]], { into = new, use = use })
    kpl.parallel_for("step", n, { x = x, p = p, r = r, old = old, new = new, pq = pq }, [[
      x(i) += ratio(old(), pq()) * p(i);
      p(i) = r(i) + ratio(new(), old()) * p(i);
    ]], { use = use })
  end

  local graph = kpl.graph(function()
    iterate(rr, rr_odd)
    iterate(rr_odd, rr)
  end)
  return { x = x, rr = rr, restart = restart, graph = graph }
end

if ... == "examples.cg" then return { poisson = poisson, solver = solver } end -- for require, as in bench/

local side = assert(tonumber(arg[1] or 64), "SIDE must be a number")
local a = poisson(side)

-- Pick the solution, and make the right-hand side from it.
local wanted, b = kpl.view("wanted", "double", side ^ 3), kpl.view("b", "double", side ^ 3)
kpl.fill_random(wanted, kpl.random_pool(3))
multiply(a, wanted, b)

local cg = solver(a, b)
cg.restart()
local first, iterations, began = cg.rr:get(), 0, kpl.time()
while cg.rr:get() > 1e-24 * first do
  assert(iterations < 100 * side, "it does not converge")
  cg.graph:launch(5)
  iterations = iterations + 10
end
print(("%d^3 unknowns on %s: %d iterations in %.3f s, relative residual %.1e"):format(
  side, kpl.space():name(), iterations, kpl.time() - began, math.sqrt(cg.rr:get() / first)))

local distance = math.sqrt(kpl.parallel_reduce("error", b:size(), { x = cg.x, wanted = wanted }, [[
  acc += (x(i) - wanted(i)) * (x(i) - wanted(i));
]]) / b:size())
print(("root mean square error %.1e"):format(distance))
assert(distance < 1e-8, "the solution is wrong")
