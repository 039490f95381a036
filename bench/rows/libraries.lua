-- kpl.blas and kpl.fft. The peers call the same libraries themselves.

local blas = require "kpl.blas"
local fft = require "kpl.fft"
local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

--- A power of 2.
local function side_of(size) return math.floor(math.sqrt(size.items) / 2) end

local function gemm(size)
  local side = side_of(size)
  local a, b = problem.waves("a", { side, side }), problem.waves("b", { side, side }, problem.shift)
  local c = kpl.view("c", "double", { side, side })
  local seconds = timing.median(function() blas.gemm(c, a, b) end)
  return seconds, problem.formulas("libraries"):check_close(c, ("product_element(i, %d)"):format(side), 1009)
end

local function transform(type, opts)
  return function(size)
    local formulas, side = problem.formulas "libraries", side_of(size)
    local signal = formulas:filled(kpl.view("signal", type, { side, side }), ("spike(i, %d)"):format(side))
    local plan = fft.plan(signal, opts)
    local spectrum = plan:forward(signal)
    local seconds = timing.median(function() plan:forward(signal, spectrum) end)
    local all, expected = spectrum:reshape { spectrum:size() }, "spike_spectrum(i, %d, %d, %d)"
    formulas:check_close(all:field "im", expected:format(1, side, spectrum:extent(1)))
    return seconds, formulas:check_close(all:field "re", expected:format(0, side, spectrum:extent(1)))
  end
end

---@type Row[]
return {
  { name = "blas_gemm", run = gemm },
  { name = "fft_complex", run = transform "complex128", tolerance = 1e-9 },
  { name = "fft_real", run = transform "double", tolerance = 1e-9 },
  { name = "fft_complex_same_bits", run = transform("complex128", { same_bits = true }), tolerance = 1e-9 },
  { name = "fft_real_same_bits", run = transform("double", { same_bits = true }), tolerance = 1e-9 },
}
