-- The list of all rows, in the order of the table.

---@class Sizes
---@field n integer Items in a flat row; a power of 4, so that it is also a square
---@field keys integer Items to sort
---@field cube integer The side of a 3-D field
---@field bodies integer

---@class Row
---@field name string Names the row in `--only`, in the table and in every peer
---@field run fun(size: Sizes): number, number, table? Runs kpl and raises if it is wrong. Returns seconds, a check
--- value and, where kpl is its own peer, that peer's `name` and `seconds`
---@field bytes? fun(size: Sizes): number The fewest bytes that the work must move, where bandwidth is its limit
---@field command? string The command that runs the row, if not `kpl`
---@field tolerance? number The relative difference allowed between two programs' check values. Default 0

local rows = { all = {}, named = {} }

for _, file in ipairs { "core", "model", "algorithms", "nbody", "solver", "latency", "tools", "elements" } do
  for _, row in ipairs(require("rows." .. file)) do
    rows.all[#rows.all + 1] = row
    rows.named[row.name] = row
  end
end

return rows
