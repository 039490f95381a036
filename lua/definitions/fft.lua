---@meta kpl.fft
-- Fourier transforms, for editors and help().

---@class kpl.fft
local fft = {}

---@class kpl.FftPlan
local plan = {}

--- A plan for signals with the type and shape of a view. A real signal's last axis of n has n / 2 + 1 waves.
--- `axes` are up to 3 dimensions, by default all. `same_bits` uses kpl's own kernels, which give the same bits on every
--- space. `estimate` has FFTW guess at its method.
---
---     local rows = fft.plan(u, { axes = { 1 } })
---@param like kpl.View
---@param opts? {axes: number[]?, same_bits: boolean?, estimate: boolean?}
---@return kpl.FftPlan
function fft.plan(like, opts) end

--- Transforms a signal, and returns the spectrum. A space may come first.
---
---     local spectrum = plan:forward(u)
---@param from kpl.View
---@param to? kpl.View by default a new view
---@return kpl.View
---@overload fun(self: kpl.FftPlan, space: kpl.Space, from: kpl.View, to?: kpl.View): kpl.View
function plan:forward(from, to) end

--- Transforms a spectrum back, divides by the number of points, and returns the signal. A space may come first.
---
---     plan:inverse(spectrum, u)
---@param from kpl.View
---@param to? kpl.View by default a new view
---@return kpl.View
---@overload fun(self: kpl.FftPlan, space: kpl.Space, from: kpl.View, to?: kpl.View): kpl.View
function plan:inverse(from, to) end

return fft
