-- Complex numbers and halves outside kernels: NumPy's files, and LuaJIT's pointers.
-- CI: sanitizers
-- One space is enough.

local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

local write = [[
import sys, numpy as np
z = np.array([[1.5 - 2j, 3j], [-4, 1e30 + 0.25j] ])
every_half = np.arange(65536, dtype="u2").view("f2")
for order, name in ("<", "little"), (">", "big"):
    for code, array in ("c8", z), ("c16", z.T), ("f2", every_half):
        np.save(f"{sys.argv[1]}/{name}-{code}.npy", array.astype(order + code))
    fields = [("h", order + "f2"), ("z", order + "c16", (2,)), ("w", order + "c8")]
    np.save(f"{sys.argv[1]}/{name}-struct.npy", np.array([(0.5, (1j, 2), 3 - 4j)], dtype=fields))
np.save(f"{sys.argv[1]}/widened.npy", every_half.astype("f8"))
]]

local compare = [[
import sys, numpy as np
for name in "little", "big":
    for code in "c8", "c16", "f2", "struct":
        given, saved = np.load(f"{sys.argv[1]}/little-{code}.npy"), np.load(f"{sys.argv[1]}/saved-{name}-{code}.npy")
        assert given.dtype == saved.dtype and given.tobytes() == saved.tobytes(), (name, code)
assert np.load(f"{sys.argv[1]}/backwards.npy").tolist() == [3j, 1.5 - 2j]
print("same")
]]

describe("complex numbers and halves", function()
  it("go from NumPy's files and back, in both byte orders", function()
    local python, folder = shell.python() or pending "no NumPy", files.temporary()
    local function path(name) return ("%s/%s.npy"):format(folder, name) end
    assert.equal("", shell.output(shell.run { python, "-c", write, folder }))
    local widened = kpl.io.load(path "widened")
    for _, order in ipairs { "little", "big" } do
      local loaded = {}
      for _, code in ipairs { "c8", "c16", "f2", "struct" } do
        loaded[code] = kpl.io.load(path(order .. "-" .. code))
        kpl.io.save(path(("saved-%s-%s"):format(order, code)), loaded[code])
      end
      assert.same({ "complex64", { re = 0, im = 3 } }, { loaded.c8:type(), loaded.c8:get(0, 1) })
      assert.same({ "complex128", { re = 1e30, im = 0.25 } }, { loaded.c16:type(), loaded.c16:get(1, 1) })
      assert.view_equal(widened, loaded.f2)
      assert.same({ h = 0.5, z = { { re = 0, im = 1 }, { re = 2, im = 0 } }, w = { re = 3, im = -4 } },
        loaded.struct[0])
      kpl.io.save(path "backwards", loaded.c8:sub(0, { 1, -1, -1 }))
    end
    assert.equal("same\n", shell.output(shell.run { python, "-c", compare, folder }))
  end)

  it("are refused as a picture, with the cure", function()
    local v = kpl.view("waves", "complex64", { 2, 2 })
    support.raises(function() kpl.io.save_png(files.temporary() .. "/z.png", v) end, "waves", 'field("re")')
  end)

  if jit then
    it("have pointers on LuaJIT: to two parts, and to a half's bits", function()
      local z, h = kpl.view("complex64", 2, { space = "host" }), kpl.view("half", 2, { space = "host" })
      z:cdata()[1].im, h:cdata()[1] = 2.5, 0xc100
      assert.same({ { re = 0, im = 2.5 }, -2.5 }, { z[1], h[1] })
    end)
  end
end)
