-- The electric field, on the grid's nodes. Node (i, j) is the south-west corner of cell (i, j).
--
-- Poisson's equation is solved by Chebyshev's iteration, from the last step's potential. That needs no sum over the
-- ranks, and gives the same bits however the grid is cut. A halo of four serves four sweeps: each covers one layer of
-- it less than the last.

local kpl = require "kpl"
local mpi = require "kpl.mpi"

local Field = { HALO = 4 }
Field.__index = Field

--- The damping of a Jacobi sweep, and the weight of each sweep that it takes to shrink every error by `tolerance`.
local function chebyshev(cells, tolerance)
  local angle = math.pi / math.max(cells[1], cells[2])
  local gap = angle * angle * (1 - angle * angle / 3) -- just below sin^2, whose last bit Lua leaves to the machine
  local radius = (2 - gap) / (2 + gap)
  local weights, older, gain = { 1 }, 1, 1 / radius
  while gain * tolerance < 1 or #weights % Field.HALO ~= 0 do
    older, gain = gain, 2 * gain / radius - older
    weights[#weights + 1] = 2 * older / (radius * gain)
  end
  return 2 / (2 + gap), weights
end

function Field.new(grid, setup)
  local self = setmetatable({ grid = grid, setup = setup, grown = {} }, Field)
  self.cells = grid:view("cells", kpl.struct("cell", "int64_t shares[2][2];"))
  self.shares = self.cells:field "shares" -- of a cell's particles, at each of its corners
  self.rho, self.phi, self.older = grid:view("rho", "double"), grid:view("phi", "double"), grid:view("older", "double")
  self.e = grid:view("e", kpl.struct("vector", "double part[2];")):field "part"
  local i_lo, i_hi = grid:range():bounds(0)
  local j_lo, j_hi = grid:range():bounds(1)
  for by = 0, Field.HALO - 1 do self.grown[by] = kpl.mdrange({ i_lo - by, j_lo - by }, { i_hi + by, j_hi + by }) end
  self.damping, self.weights = chebyshev(setup.cells, setup.tolerance)
  return self
end

--- From the shares to the charge, which is the ions' less the electrons'; and from that to the potential and the field.
function Field:solve()
  local grid, setup = self.grid, self.setup
  grid:exchange(self.cells)
  kpl.parallel_for("charge", self.grown[Field.HALO - 1], { self, setup }, [[
    int64_t sum = 0;
    for (int a = 0; a < 2; a++)
      for (int b = 0; b < 2; b++) sum += shares(i - a, j - b, a, b);
    rho(i, j) = 1 - sum / (whole_share * per_cell);
  ]])

  for sweep, weight in ipairs(self.weights) do
    local layers = -sweep % Field.HALO
    kpl.parallel_for("relax", self.grown[layers], { self, setup, weight = weight }, [[
      const double jacobi = (phi(i - 1, j) + phi(i + 1, j) + phi(i, j - 1) + phi(i, j + 1) + h * h * rho(i, j)) / 4;
      older(i, j) = weight * (phi(i, j) + damping * (jacobi - phi(i, j))) + (1 - weight) * older(i, j);
    ]])
    self.phi, self.older = self.older, self.phi
    if layers == 0 then grid:exchange { self.phi, self.older } end
  end
  self:take_gradient()
end

--- The field that the potential gives, at all the corners of this rank's cells.
function Field:take_gradient()
  kpl.parallel_for("gradient", self.grown[1], { self, self.setup }, [[
    e(i, j, 0) = (phi(i - 1, j) - phi(i + 1, j)) / (2 * h);
    e(i, j, 1) = (phi(i, j - 1) - phi(i, j + 1)) / (2 * h);
  ]])
end

local two_sums = kpl.array(kpl.exact_sum "double", 2)

--- The amplitude of the field's longest wave along the beams.
function Field:wave_amplitude()
  local wave = mpi.parallel_reduce("wave", self.grid:range(), { self, self.setup }, [[
    acc[0] += e(i, j, 0) * cos(2 * M_PI * i / nx);
    acc[1] += e(i, j, 0) * sin(2 * M_PI * i / nx);
  ]], two_sums)
  return 2 * math.sqrt(wave[1] * wave[1] + wave[2] * wave[2]) / (self.setup.nx * self.setup.ny)
end

--- The field's energy, for each particle.
function Field:energy()
  return mpi.parallel_reduce("field energy", self.grid:range(), { self, self.setup }, [[
    acc += (e(i, j, 0) * e(i, j, 0) + e(i, j, 1) * e(i, j, 1)) / (2 * nx * ny);
  ]], kpl.exact_sum "double")
end

return Field
