-- Decaying two-dimensional turbulence in a periodic box, by the pseudo-spectral method: derivatives are products in
-- Fourier space, and the nonlinear term is a product on the grid. It writes turbulence.png and turbulence.vti, which
-- are the same on every CPU and GPU.
--
--   kpl examples/turbulence.lua [SIDE [TIME]]

local fft = require "kpl.fft"
local kpl = require "kpl"

local n = assert(tonumber(arg[1] or 256), "SIDE must be a number")
local duration = assert(tonumber(arg[2] or 6), "TIME must be a number")
assert(n >= 16 and duration > 0, "SIDE must be at least 16, and TIME above 0")
local viscosity, steps = 20 / n ^ 2, math.ceil(duration * n / 2)
local dt, half = duration / steps, math.floor(n / 2) + 1

-- The vorticity w has the stream function w / k^2. The four fields are the velocity, and the gradient of w.
local function spectrum(label) return kpl.view(label, "complex128", { n, half }) end
local w, trial, next_w, advection = spectrum "w", spectrum "trial", spectrum "next", spectrum "advection"
local spectra, fields = kpl.view("spectra", "complex128", { 4, n, half }), kpl.view("fields", "double", { 4, n, n })
local grid = kpl.view("grid", "double", { n, n })
-- Without `same_bits`, FFTW or cuFFT would do the transforms: faster, but with last bits of their own.
local one, four = fft.plan(grid, { same_bits = true }), fft.plan(fields, { axes = { 1, 2 }, same_bits = true })

local waves = kpl.library([[
  double along_x(int64_t i) { return 2 * i <= N ? i : i - N; }
  double squared(int64_t i, int64_t j) { return along_x(i) * along_x(i) + j * j; }
  double inverse(int64_t i, int64_t j) { return i || j ? 1 / squared(i, j) : 0; }
  // Two thirds of the waves: their products then have no aliases among them.
  bool is_kept(int64_t i, int64_t j) { return 3 * fabs(along_x(i)) < N && 3 * j < N; }
]], { define = { N = n } })
local modes, with_waves = kpl.mdrange(w), { use = { waves } }

local function find_advection(from)
  kpl.parallel_for("differentiate", modes, { w = from, out = spectra }, [[
    kpl_complex128 dx = kpl_complex(0.0, along_x(i)) * w(i, j), dy = kpl_complex(0.0, (double)j) * w(i, j);
    out(0, i, j) = dy * inverse(i, j);
    out(1, i, j) = -dx * inverse(i, j);
    out(2, i, j) = dx;
    out(3, i, j) = dy;
  ]], with_waves)
  four:inverse(spectra, fields)
  kpl.parallel_for("advect", kpl.mdrange(grid), { f = fields, grid = grid }, [[
    grid(i, j) = f(0, i, j) * f(2, i, j) + f(1, i, j) * f(3, i, j);
  ]])
  one:forward(grid, advection)
end

-- The classical Runge-Kutta method. Each stage has its weight, and how far ahead the next one looks.
local step = kpl.graph(function()
  kpl.deep_copy(trial, w)
  kpl.deep_copy(next_w, w)
  for _, stage in ipairs { { 1 / 6, 0.5 }, { 1 / 3, 0.5 }, { 1 / 3, 1 }, { 1 / 6, 0 } } do
    find_advection(trial)
    local args = { w = w, trial = trial, next = next_w, advection = advection, nu = viscosity }
    kpl.parallel_for("stage", modes, { args, weight = stage[1] * dt, ahead = stage[2] * dt }, [[
      if (!is_kept(i, j)) return;
      kpl_complex128 rate = -advection(i, j) - nu * squared(i, j) * trial(i, j);
      next(i, j) += weight * rate;
      trial(i, j) = w(i, j) + ahead * rate;
    ]], with_waves)
  end
  kpl.deep_copy(w, next_w)
end)

--- The mean energy and enstrophy, by Parseval's theorem.
local function measure()
  return kpl.parallel_reduce("measure", modes, { w = w }, [[
    double power = (j ? 1 : 0.5) * creal(w(i, j) * conj(w(i, j))) / ((double)N * N * N * N);
    acc.energy += power * inverse(i, j);
    acc.enstrophy += power;
  ]], kpl.combine { energy = kpl.sum "double", enstrophy = kpl.sum "double" }, with_waves)
end

-- First, a flow whose advection is known: that of w = cos x + cos 2y is -1.5 sin x sin 2y.
local on_grid = { grid = grid, h = 2 * math.pi / n }
kpl.parallel_for("two waves", kpl.mdrange(grid), on_grid, "grid(i, j) = cos(i * h) + cos(2 * j * h);")
find_advection(one:forward(grid, w))
local wrong = kpl.parallel_reduce("compare", kpl.mdrange(grid), on_grid, [[
  acc = fmax(acc, fabs(grid(i, j) + 1.5 * sin(i * h) * sin(2 * j * h)));
]], kpl.max "double")
assert(wrong < 1e-10, "the advection of two waves is wrong by " .. wrong)

-- Then noise, filtered to eddies of about a tenth of the box, with a mean speed of a half.
kpl.fill_random(grid, kpl.random_pool(1), -1, 1)
one:forward(grid, w)
kpl.parallel_for("filter", modes, { w = w }, [[
  w(i, j) = w(i, j) * (is_kept(i, j) * squared(i, j) * exp(-squared(i, j) / 64));
]], with_waves)
kpl.parallel_for("scale", modes, { w = w, by = math.sqrt(0.125 / measure().energy) }, "w(i, j) = w(i, j) * by;")

-- Advection only moves energy about. Viscosity removes it, at twice the viscosity times the enstrophy.
local first, start, dissipated = measure(), kpl.time(), 0
local last = first
for _ = 1, steps do
  step:launch()
  local now = measure()
  dissipated, last = dissipated + viscosity * dt * (last.enstrophy + now.enstrophy), now
end
print(("%d x %d on %s: %d steps, %.3f ms each"):format(
  n, n, kpl.space():name(), steps, 1e3 * (kpl.time() - start) / steps))

local imbalance = math.abs(first.energy - last.energy - dissipated) / dissipated
assert(imbalance < 50 / n ^ 2, "the energy is out of balance by " .. imbalance)
print(("the energy fell from %.5f to %.5f, and viscosity explains that to %.1e"):format(
  first.energy, last.energy, imbalance))

one:inverse(w, grid)
kpl.io.save_png("turbulence.png", grid)
kpl.io.save_vtk("turbulence.vti", { point = { vorticity = grid }, spacing = 2 * math.pi / n })
