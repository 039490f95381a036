local support = require "spec.support"
local files, shell = support.files, support.shell

local function run(name, words, folder)
  return shell.kpl({ "--checked", files.root .. "/examples/" .. name, support.unpack(words) }, { cwd = folder })
end

describe("the example", function()
  for _, example in ipairs {
    { "heat.lua", { 12, 20 }, "largest difference from the analytic decay" },
    { "monte_carlo.lua", { 20000 }, "mean distance 1%.2" },
    { "spmv.lua", { 300 }, "every row agrees" },
    { "transpose.lua", { 70, 45 }, "every element is in its place" },
    { "cg.lua", { 7 }, "root mean square error" },
    { "lennard_jones.lua", { 5, support.size(50, 3) }, "500 atoms" },
  } do
    it(example[1] .. " passes its own check, in checked mode", function()
      assert.matches(example[3], shell.output(run(example[1], example[2], files.temporary())))
    end)
  end

  it("heat.lua takes a field that NumPy wrote, agrees with NumPy bit for bit, and draws a picture", function()
    local python, folder = shell.python(), files.temporary()
    if not python then return pending "there is no Python with NumPy" end
    local function numpy(code)
      return shell.output(shell.run({ python, "-c", "import numpy as np\n" .. code }, { cwd = folder }))
    end

    numpy "np.save('field.npy', np.asfortranarray(np.random.default_rng(1).random((9, 14, 11), np.float32)))"
    local result = shell.kpl({ files.root .. "/examples/heat.lua", "field.npy", 25, "out" }, { cwd = folder })
    assert.matches("9 x 14 x 11 cells.*GB/s", shell.output(result))
    assert.equal("True\n", numpy [[
u = np.load('field.npy').astype(float)
for _ in range(25):
    p, m = np.pad(u, 1), slice(1, -1)
    around = p[:-2, m, m] + p[2:, m, m] + p[m, :-2, m] + p[m, 2:, m] + p[m, m, :-2] + p[m, m, 2:]
    u = u + (around - 6 * u) / 8
print(np.array_equal(u, np.load('out.npy')))]])
    assert.equal("\137PNG", files.read(folder .. "/out.png"):sub(1, 4))
  end)

  it("heat.lua does not save over its input", function()
    local folder = files.temporary()
    files.write(folder .. "/heat.npy", "precious")
    assert.matches("would replace the input", run("heat.lua", { "heat.npy" }, folder).stderr)
    assert.equal("precious", files.read(folder .. "/heat.npy"))
  end)
end)
