-- A plot's range of values, and the labels of its axes.

local scale = {}

local LARGEST = 1.7976931348623157e308

---@class Scale
---@field lo number
---@field hi number always above lo
local Scale = {}
Scale.__index = Scale

--- The options' limits, or else the data's. Where those leave no room, as for a constant, it makes some.
---@return Scale
function scale.new(least, most, options)
  if least > most then least, most = 0, 0 end -- Nothing is finite.
  local lo, hi = options.min or least, options.max or most
  if lo >= hi then
    local centre = options.min or options.max or lo
    local room = math.max(math.abs(centre) / 2, 1)
    lo, hi = options.min or math.max(centre - room, -LARGEST), options.max or math.min(centre + room, LARGEST)
  end
  return setmetatable({ lo = lo + 0.0, hi = hi + 0.0 }, Scale)
end

--- 0 at `lo` and 1 at `hi`. Far outside those it stops growing.
function Scale:place(x)
  local shrink = self.hi - self.lo == math.huge and 0.5 or 1
  return math.max(-1e6, math.min((x * shrink - self.lo * shrink) / (self.hi * shrink - self.lo * shrink), 1e6))
end

--- The value at a place, with enough digits to tell it from its neighbours on the axis.
function Scale:label(place)
  local width = self.hi / 2 - self.lo / 2
  local digits = 4 + math.log(math.max(math.abs(self.lo), math.abs(self.hi)) / 2 / width) / math.log(10)
  local value = self.lo * (1 - place) + self.hi * place
  if place > 0 and place < 1 and math.abs(value) < width * 1e-4 then value = 0 end
  return ("%." .. math.floor(math.max(4, math.min(digits, 17))) .. "g"):format(value)
end

function scale.index(index) return ("%.0f"):format(index) end

--- Two labels at the ends of a line of this width.
function scale.ends(first, last, width)
  if first == last then return first end
  return first .. (" "):rep(math.max(width - #first - #last, 1)) .. last
end

--- Pads the labels, which are by row, to one width; and returns that.
function scale.align(labels, rows)
  local width = 0
  for _, label in pairs(labels) do width = math.max(width, #label) end
  for row = 1, rows do labels[row] = (" "):rep(width - #(labels[row] or "")) .. (labels[row] or "") end
  return width
end

return scale
