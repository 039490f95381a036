-- kpl.progress: a bar on standard error, which draws only on a terminal.

local private = ...

local REDRAW_SECONDS = 0.1

local methods = {}
local metatable = { __name = "kpl.progress", __index = methods }
private.classes.progress = methods

local function check_count(value, name, what)
  if type(value) ~= "number" or not (value >= 0 and value < 2 ^ 53) or value % 1 ~= 0 then
    private.raise(("%s: %s must be a whole number from 0 up, not %s"):format(name, what, private.describe(value)))
  end
  return value
end

local function check_self(self, name)
  if getmetatable(self) ~= metatable then
    private.raise(("%s: self must be a progress bar, not %s"):format(name, private.describe(self)))
  end
end

local function clock(seconds)
  seconds = math.floor(math.min(seconds, 1e9) + 0.5)
  local hours, minutes = math.floor(seconds / 3600), math.floor(seconds / 60) % 60
  if hours > 0 then return ("%d:%02d:%02d"):format(hours, minutes, seconds % 60) end
  return ("%d:%02d"):format(minutes, seconds % 60)
end

local function draw(self, now)
  local columns = private.terminal_width()
  self.next_draw = columns and now + REDRAW_SECONDS or math.huge
  if not columns then return end
  local share = self.total > 0 and math.min(self.done / self.total, 1) or 1
  local elapsed = now - self.start
  local time = clock(elapsed)
  if not self.closed and share > 0 and share < 1 then time = clock(elapsed / share - elapsed) .. " left" end
  local before = self.label and self.label .. " " or ""
  local after = (" %3d%% %.0f/%.0f %s"):format(math.floor(100 * share), self.done, self.total, time)
  local width = math.min(30, columns - #before - #after - 3)
  local filled = math.floor(share * width)
  local bar = width >= 5 and "[" .. ("#"):rep(filled) .. ("-"):rep(width - filled) .. "]" or ""
  -- A line that wrapped could not be drawn over.
  io.stderr:write("\r", (before .. bar .. after):sub(1, columns - 1), "\27[K", self.closed and "\n" or "")
end

function methods:step(count)
  check_self(self, "progress:step")
  if self.closed then private.raise "progress:step: the bar is closed" end
  self.done = self.done + (count == nil and 1 or check_count(count, "progress:step", "the count"))
  if self.next_draw == math.huge then return end
  local now = private.kpl.time()
  if now >= self.next_draw then draw(self, now) end
end

function methods:close()
  check_self(self, "progress:close")
  if self.closed then return end
  self.closed = true
  draw(self, private.kpl.time())
end

metatable.__close = methods.close

function metatable:__tostring() return ("%s: %.0f of %.0f"):format(self.label or "progress", self.done, self.total) end

---@param total integer
---@param label string?
return function(total, label)
  check_count(total, "kpl.progress", "the total")
  if label ~= nil and type(label) ~= "string" then
    private.raise("kpl.progress: the label must be a string, not " .. private.describe(label))
  end
  local self = setmetatable({ total = total, label = label, done = 0, start = private.kpl.time() }, metatable)
  draw(self, self.start)
  return self
end
