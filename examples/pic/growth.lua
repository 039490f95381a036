-- The growth rate of the seeded wave, against linear theory.

local growth = {}

local ALLOWED_ERROR = 0.02

--- Cold beams of speed u obey 2 = 1 / (w - ku)^2 + 1 / (w + ku)^2. If ku < 1, one root has w^2 = -rate^2.
local function in_theory(ku)
  local square = math.sqrt(1 + 8 * ku * ku) / 2 - ku * ku - 1 / 2
  return square > 0 and math.sqrt(square) or nil
end

--- The least-squares slope of log(amplitude) against time, from step `first` to `last`.
local function slope(amplitudes, first, last, dt)
  local middle, moment, norm = (first + last) / 2, 0, 0
  for step = first, last do
    moment, norm = moment + (step - middle) * math.log(amplitudes[step]), norm + (step - middle) ^ 2
  end
  return moment / norm / dt
end

local function first_above(amplitudes, level)
  for step, amplitude in ipairs(amplitudes) do
    if amplitude > level then return step end
  end
end

--- It fits from when the ripple's other, steady waves no longer matter, until the wave starts to trap particles.
---@return string verdict
---@return boolean? is_wrong
function growth.judge(setup, amplitudes)
  local k = 2 * math.pi / setup.length
  local theory = in_theory(k * setup.drift)
  if not theory then return "in theory these beams are stable, so there is no growth rate to check" end
  local low, high = 10 * setup.ripple / k, 0.3 * theory * theory / k
  if high < 5 * low then return "the ripple is too large for a growth rate to be measured" end
  local first, last = first_above(amplitudes, low), first_above(amplitudes, high)
  if not last then
    local is_overdue = #amplitudes * setup.dt * theory > math.log(high / low) + 8
    return is_overdue and "the wave should have grown by now" or "the run is too short to measure growth", is_overdue
  end
  local measured = slope(amplitudes, first, last, setup.dt)
  local off = math.abs(measured / theory - 1)
  local verdict = ("growth rate %.4f, and %.4f in theory: %.2f%% apart"):format(measured, theory, 100 * off)
  if off <= ALLOWED_ERROR then return verdict end
  return verdict .. "; try more cells, more particles or a smaller dt", true
end

return growth
