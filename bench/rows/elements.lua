-- Element access from a Lua loop on LuaJIT. The peer is the same loop over a raw FFI array, which checks nothing.

local kpl = require "kpl"
local timing = require "lib.timing"

local n = 65536 -- Fits the cache, so that memory does not hide the checks.

-- Each kind of array gets its own copy of the loops, and so its own traces.
local LOOPS = [[
  local x, n = ...
  return function()
    for i = 0, n - 1 do x[i] = i * 0.5 end
    local sum = 0
    for i = 0, n - 1 do sum = sum + x[i] end
    return sum
  end
]]

local function element_access()
  local view = assert(load(LOOPS))(kpl.view("x", "double", n, { space = "host" }), n)
  local raw = assert(load(LOOPS))(require("ffi").new("double[?]", n), n)
  local seconds, peer = timing.medians(view, raw)
  local sum = view()
  assert(sum == n * (n - 1) / 4 and sum == raw(), "the sum is wrong")
  return seconds, sum, { name = "raw FFI array", seconds = peer }
end

---@type Row[]
return {
  { name = "element_access", run = element_access, command = "kpl-luajit" },
}
