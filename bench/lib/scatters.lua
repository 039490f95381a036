-- The input and the check that the histogram and the scatters share.

local kpl = require "kpl"
local problem = require "lib.problem"

local scatters = { bins = 256 }

--- The number of items that are counted into bins: 2^28 in a full run, on any space.
function scatters.items_to_count(size) return 2 * size.cube ^ 3 end

--- For each of `n` items, the one of `places` that it goes to.
function scatters.places(n, places)
  return problem.formulas("containers"):filled(kpl.view("place", "int32", n), ("place_of(i, %d)"):format(places))
end

--- Raises unless `sums` holds the scatter of `n` terms, each a C expression over `i`. Returns a check value.
function scatters.check(sums, n, term)
  local formulas = problem.formulas "containers"
  local expected = formulas:total(n, {}, ("%s * weight_of(place_of(i, %d))"):format(term, sums:size()))
  return problem.check_value(formulas:total(sums:size(), { sums = sums }, "sums(i) * weight_of(i)"), expected)
end

return scatters
