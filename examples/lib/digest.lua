-- Sixteen hexadecimal digits that change with any bit of a grid's fields, and do not depend on the number of ranks.

local kpl = require "kpl"
local mpi = require "kpl.mpi"

local halves = kpl.combine { high = kpl.sum "uint32", low = kpl.sum "uint32" }

local mixing = kpl.library [[
  uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 29) * 0xd1342543de82ef95 >> 7 ^ hash;
  }
]]

--- Every rank must call it, and every rank gets the result.
---@param grid kpl.Grid of two dimensions
---@param fields kpl.View[] of doubles
---@param particles kpl.View[]? of doubles, with a row for each of this rank's particles. Their order does not count
return function(grid, fields, particles)
  local sums = mpi.parallel_reduce("digest", grid:range(), { fields = fields }, [[
    uint64_t hash = mix(mix(1, i), j);
    for (int n = 0; n < kpl_len(fields); n++) hash = mix(hash, __double_as_longlong(fields[n](i, j)));
    acc.high += hash >> 32;
    acc.low += hash;
  ]], halves, { use = { mixing } })
  if particles then
    local more = mpi.parallel_reduce("digest of particles", #particles[1], { parts = particles }, [[
      uint64_t hash = 1;
      for (int n = 0; n < kpl_len(parts); n++)
        for (int d = 0; d < kpl_extent(parts[n], 1); d++) hash = mix(hash, __double_as_longlong(parts[n](i, d)));
      acc.high += hash >> 32;
      acc.low += hash;
    ]], halves, { use = { mixing } })
    for half, sum in pairs(more) do sums[half] = math.floor((sums[half] + sum) % 2 ^ 32) end
  end
  return ("%08x%08x"):format(sums.high, sums.low)
end
