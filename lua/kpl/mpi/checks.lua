-- How the Lua files of kpl.mpi refuse their arguments.

local private = ...

local checks = {}

---@param name string of the function that refuses
---@return any # nothing, since it raises; but it may stand for any value
function checks.refuse(name, format, ...) return (private.raise(name .. ": " .. format:format(...))) end

function checks.no_more(name, ...)
  for at = select("#", ...), 1, -1 do
    local extra = select(at, ...)
    if extra ~= nil then checks.refuse(name, "too many arguments: the last is %s", private.describe(extra)) end
  end
end

---@return integer? # the value as an integer, if it is a whole number from lo to hi
function checks.whole(value, lo, hi)
  if type(value) == "number" and value % 1 == 0 and value >= lo and value <= hi then return math.floor(value) end
end

---@param list integer[]
function checks.spell(list) return "{" .. table.concat(list, ", ") .. "}" end

--- A new list of the views that were given: as a list, or as one view.
---@return kpl.View[]
function checks.list_of_views(name, given)
  if private.classify(given) == "view" then return { given } end
  if type(given) ~= "table" then
    checks.refuse(name, "it takes a view or a list of views, not %s", private.describe(given))
  end
  local views, keys = {}, 0
  for _ in pairs(given) do keys = keys + 1 end
  for n = 1, keys do
    views[n] = given[n]
    if views[n] == nil then checks.refuse(name, "the views must be a list, with no names or holes: entry %d is nil", n) end
    if private.classify(views[n]) ~= "view" then
      checks.refuse(name, "entry %d of the list must be a view, not %s", n, private.describe(views[n]))
    end
  end
  return views
end

--- Refuses a view unless its first dimensions have the bounds of a grid's views. It may have `extra` more.
---@param plan kpl.GridPlan
function checks.on_grid(name, plan, view, extra)
  local lo, hi, fits = {}, {}, view:rank() >= #plan.shape and view:rank() <= #plan.shape + (extra or 0)
  for d = 1, #plan.shape do
    lo[d], hi[d] = plan.lo[d] - plan.halo, plan.hi[d] + plan.halo
    fits = fits and view:bounds(d - 1) == lo[d] and view:extent(d - 1) == hi[d] - lo[d]
  end
  if fits then return end
  checks.refuse(name, 'view "%s" does not have the bounds of this grid\'s block with its halo, from %s to %s',
    view:label(), checks.spell(lo), checks.spell(hi))
end

return checks
