-- Compares a shock tube with its exact solution: a rarefaction to the left, a contact, and a shock to the right.

local kpl = require "kpl"
local mpi = require "kpl.mpi"

--- The pressure and the speed of the gas between the two waves, found by bisection.
local function middle_state(gamma, left, right)
  local function speed_after_rarefaction(p)
    return 2 * left.sound / (gamma - 1) * (1 - (p / left.pressure) ^ ((gamma - 1) / (2 * gamma)))
  end
  local function speed_after_shock(p)
    return (p - right.pressure) * math.sqrt(2 / (right.density * ((gamma + 1) * p + (gamma - 1) * right.pressure)))
  end
  local low, high = right.pressure, left.pressure
  for _ = 1, 60 do
    local p = (low + high) / 2
    if speed_after_rarefaction(p) > speed_after_shock(p) then low = p else high = p end
  end
  return low, speed_after_shock(low)
end

local function gas_state(gamma, density, energy)
  local pressure = (gamma - 1) * density * energy
  return { density = density, pressure = pressure, sound = math.sqrt(gamma * pressure / density) }
end

--- The mean error of the density. The run's one region is the left of the tube, and its other gas the right.
return function(run, grid, gas)
  local gamma, region = run.gamma, run.region[1]
  local left, right = gas_state(gamma, region[5], region[6]), gas_state(gamma, run.gas[1], run.gas[2])
  local pressure, speed = middle_state(gamma, left, right)
  local ratio = pressure / right.pressure
  local shocked = right.density * ((gamma + 1) * ratio + gamma - 1) / ((gamma - 1) * ratio + gamma + 1)
  local waves = {
    origin = region[2], contact = speed, tail = (gamma + 1) / 2 * speed - left.sound,
    shock = speed * shocked / (shocked - right.density), shocked = shocked,
  }
  local sum = mpi.parallel_reduce("error", grid:range(), { gas.now, gas, waves, left = left, right = right }, [[
    double ray = ((i + 0.5) * dx - origin) / time(), in_fan = kpl_max(-left.sound, kpl_min(ray, tail));
    double expanded = left.density * pow((2 - (gamma - 1) * in_fan / left.sound) / (gamma + 1), 2 / (gamma - 1));
    double exact = ray < contact ? expanded : ray < shock ? shocked : right.density;
    if (i < nx && j < ny) acc += fabs(density(i, j) - exact);
  ]], kpl.exact_sum "double")
  return sum / (run.cells[1] * run.cells[2])
end
