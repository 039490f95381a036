-- kpl.dual_view: a view with its host mirror, and a note of which of the two is newer.

local private = ...

local OTHER_SIDE = { host = "device", device = "host" }

local methods = {}
local metatable = { __name = "kpl.dual_view", __index = methods }
private.classes.dual_view = methods

local newer_side = setmetatable({}, { __mode = "k" })

local function check(self, side, name)
  if getmetatable(self) ~= metatable then
    private.raise(("%s: self must be a dual view, not %s"):format(name, private.describe(self)))
  elseif not OTHER_SIDE[side] then
    private.raise(('%s: the side must be "host" or "device", not %s'):format(name, private.describe(side)))
  elseif private.is_recording() then
    -- A replay would neither read nor change the note of which side is newer.
    private.raise(("%s: cannot be recorded in a graph: call it around the graph's launch, or record kpl.deep_copy")
      :format(name))
  end
end

-- Both sides of a CPU's dual view are one memory. The rule holds there too, so that a laptop finds the mistake.
function methods:modify(side)
  check(self, side, "dual_view:modify")
  if newer_side[self] == OTHER_SIDE[side] then
    private.raise(('dual_view:modify: both sides of \'%s\' would be modified: call sync("%s") first')
      :format(self.device:label(), side))
  end
  newer_side[self] = side
end

function methods:sync(side)
  check(self, side, "dual_view:sync")
  if newer_side[self] ~= OTHER_SIDE[side] then return end
  private.kpl.deep_copy(self[side], self[OTHER_SIDE[side]])
  newer_side[self] = nil
end

function metatable:__tostring()
  local newer = newer_side[self]
  return ("dual view '%s', %s"):format(self.device:label(), newer and "newer on the " .. newer or "in step")
end

return function(...)
  local device = private.kpl.view(...)
  return setmetatable({ device = device, host = private.kpl.create_mirror_view(device) }, metatable)
end
