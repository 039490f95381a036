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
    if views[n] == nil then
      checks.refuse(name, "the views must be a list, with no names or holes: entry %d is nil", n)
    end
    if private.classify(views[n]) ~= "view" then
      checks.refuse(name, "entry %d of the list must be a view, not %s", n, private.describe(views[n]))
    end
  end
  return views
end

--- Whether a view's first dimensions have the bounds of a grid's views.
---@param plan kpl.GridPlan
function checks.is_on_grid(plan, view)
  if view:rank() < #plan.shape then return false end
  for d = 1, #plan.shape do
    local lo, hi = view:bounds(d - 1)
    if lo ~= plan.lo[d] - plan.halo or hi ~= plan.hi[d] + plan.halo then return false end
  end
  return true
end

--- Refuses a view that is not on the grid; or that has more dimensions, unless it `may_have_components`.
function checks.on_grid(name, plan, view, may_have_components)
  if checks.is_on_grid(plan, view) then
    if may_have_components or view:rank() == #plan.shape then return end
    checks.refuse(name, 'view "%s" has %d dimensions, and the grid has %d: take a subview for each component, or keep '
      .. "the components in a struct", view:label(), view:rank(), #plan.shape)
  end
  local lo, hi = {}, {}
  for d = 1, #plan.shape do lo[d], hi[d] = plan.lo[d] - plan.halo, plan.hi[d] + plan.halo end
  checks.refuse(name, 'view "%s" does not have the bounds of this grid\'s block with its halo, from %s to %s',
    view:label(), checks.spell(lo), checks.spell(hi))
end

--- Every rank calls this together. It gives what `fn` gives; but if that fails on any rank, it raises on all.
function checks.together(name, fn, ...)
  private.mpi.check()
  local succeeded, result = pcall(fn, ...)
  local culprit, problem = private.mpi.agree(name, not succeeded and tostring(result) or nil)
  if not succeeded then error(result, 0) end
  if culprit then checks.refuse(name, "rank %d failed: %s", culprit, problem) end
  return result
end

--- The option `space` that puts a new view in the same memory as this one.
function checks.place_of(view)
  return view:memory() == "device" and private.space_for { view } or view:memory()
end

return checks
