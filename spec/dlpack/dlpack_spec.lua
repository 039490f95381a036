-- DLPack: between two views, and with NumPy and CuPy in a Python host.
-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local shell = support.shell

local function trade(python, library)
  if support.sanitized then pending "Python cannot load a sanitized module" end
  local lua = jit and "libluajit-5.1.so.2" or "liblua5.4.so.0"
  local probe = shell.run { python, "-c", ("import ctypes; ctypes.CDLL('%s')"):format(lua) }
  if probe.status ~= 0 then pending("no " .. lua) end
  local module = support.files.build .. (jit and "/lua/5.1/kpl.so" or "/lua/5.4/kpl.so")
  assert.equal("traded\n", shell.output(shell.run { python, "spec/dlpack/host.py", lua, module, library }))
end

describe("DLPack", function()
  it("gives back the same memory, for every kind of memory", function()
    for _, memory in ipairs { "host", "device", "pinned", "managed" } do
      local v = kpl.from_table("bool", { { true, false, true }, { false, false, true } }, { space = memory })
      local part = v:sub(kpl.ALL, { 0, 3, 2 })
      local same = kpl.from_dlpack(part:to_dlpack())
      assert.is_true(same == part)
      v:free()
      part:free()
      assert.view_equal({ { true, true }, { false, true } }, same)
    end
  end)

  it("refuses structs", function()
    local v = kpl.view("pairs", kpl.struct("pair", "int a, b;"), 1, { init = false })
    support.raises(function() v:to_dlpack() end, "pairs", "struct")
  end)

  if kpl.space():name() == "openmp" then
    it("trades arrays with NumPy", function() trade(shell.python() or pending "no NumPy", "numpy") end)
  end

  if kpl.space():name() ~= "serial" then
    it("trades arrays with CuPy", function()
      local probe = { "python3", "-c", "import cupy; cupy.zeros(1)" }
      local works = kpl.space():name() == "cuda" and shell.run(probe).status == 0
      if not works then pending "needs CuPy, and cuda as the default space" end
      trade("python3", "cupy")
    end)
  end
end)
