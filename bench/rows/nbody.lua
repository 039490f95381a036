-- kpl on the row that arithmetic limits: all-pairs gravity in single precision.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local function nbody(size)
  local n = size.bodies
  local args = { softening = kpl.float(0.01) }
  for field, name in ipairs { "x", "y", "z", "mass" } do
    args[name] = problem.filled(kpl.view(name, "float", n), ("body_field(i, %d)"):format(field - 1))
  end
  for _, name in ipairs { "ax", "ay", "az" } do args[name] = kpl.view(name, "float", n) end

  local seconds = timing.median(function()
    kpl.parallel_for("nbody", n, args, [[
      float sx = 0, sy = 0, sz = 0;
      for (int64_t j = 0; j < kpl_extent(x, 0); j++) {
        float dx = x(j) - x(i), dy = y(j) - y(i), dz = z(j) - z(i);
        float inverse = 1 / sqrt(softening + dx * dx + dy * dy + dz * dz);
        float pull = mass(j) * inverse * inverse * inverse;
        sx += pull * dx;
        sy += pull * dy;
        sz += pull * dz;
      }
      ax(i) = sx;
      ay(i) = sy;
      az(i) = sz;
    ]], { math = "fast" })
  end)

  local net = problem.total(n, args, "mass(i) * (ax(i) + ay(i) + az(i))")
  local gross = problem.total(n, args, "fabs(ax(i)) + fabs(ay(i)) + fabs(az(i))")
  assert(math.abs(net) < 1e-4 * gross, "the forces do not cancel")
  return seconds, gross
end

---@type Row[]
return {
  { name = "nbody", run = nbody, tolerance = 1e-4 },
}
