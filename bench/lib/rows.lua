-- The list of all rows, in the order of the table.

---@class Sizes
---@field n integer Items in a flat row; a power of 4, so that it is also a square
---@field keys integer Items to sort
---@field cube integer The side of a 3-D field
---@field bodies integer
---@field items integer Items in a row of the groups `features` and `loops`
---@field side integer The side of their matrices. It is no power of 2, whose strides would clash in the caches

---@class Row
---@field name string Names the row in `--only`, in the table and in every peer
---@field run fun(size: Sizes): number, number, table? Runs kpl and raises if it is wrong. Returns seconds, a check
--- value and, where kpl is its own peer, that peer's `name` and `seconds`
---@field bytes? fun(size: Sizes): number The fewest bytes that the work must move, where bandwidth is its limit
---@field command? string The command that runs the row, if not `kpl`
---@field tolerance? number The relative difference allowed between two programs' check values. Default 0
---@field gpu_only? boolean

--- Each group, and its families, which are the files in rows/. With `has_mean`, the report sums a group up.
local groups = {
  { name = "basics", families = { "core", "model", "algorithms", "nbody", "solver", "latency", "tools", "elements" } },
  { name = "features", families = { "teams", "containers", "numbers" } },
  {
    name = "loops",
    families = { "primitives", "reductions", "matrices", "systems", "stencils", "hydro", "irregular" },
    has_mean = true,
  },
  { name = "graphs", families = { "graphs", "compressible" } },
  { name = "same_bits", families = { "maths", "exact" } },
  { name = "copies", families = { "transfers" } },
  { name = "prompt", families = { "views", "libraries" } },
}

--- `sets` gives the rows that each group or family holds.
local rows = { all = {}, named = {}, sets = {}, groups = groups }

for _, group in ipairs(groups) do
  local members = {}
  for _, family in ipairs(group.families) do
    rows.sets[family] = require("rows." .. family)
    for _, row in ipairs(rows.sets[family]) do
      rows.named[row.name] = row
      table.insert(rows.all, row)
      table.insert(members, row)
    end
  end
  rows.sets[group.name] = members -- Last, since a group may have the name of a family.
end

--- Adds the sizes that follow from `n`, and returns them all.
---@return Sizes
function rows.complete_sizes(size)
  size.items = math.floor(size.n / 4)
  size.side = math.floor(math.sqrt(size.items)) - 24
  return size
end

return rows
