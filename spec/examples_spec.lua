local mpi = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

local function checked(name, ...) return { "--checked=all", files.root .. "/examples/" .. name, ... } end

-- What each example prints once it has checked itself, and arguments that make it small.
local examples = {
  ["cg.lua"] = { "root mean square error", 7 },
  ["chaos.lua"] = { "digest %d+", 16, 20 },
  ["heat.lua"] = { "largest difference from the analytic decay", 12, 20 },
  ["heat_mpi.lua"] = { "largest difference from the analytic decay", 11, 5, uses_mpi = true },
  ["lennard_jones.lua"] = { "500 atoms", 5, support.size(50, 3) },
  ["monte_carlo.lua"] = { "mean distance 1%.2", 20000 },
  ["spmv.lua"] = { "every row agrees", 300 },
  ["transpose.lua"] = { "every element is in its place", 70, 45 },
  ["tune_tile.lua"] = { "best tile", 100 },
  ["turbulence.lua"] = { "viscosity explains that", 16, 0.5 },
}

describe("the example", function()
  for _, name in ipairs(files.list("examples", "%.lua$")) do
    it(name .. " passes its own check, and every one of checked mode", function()
      local example = assert(examples[name], "this spec does not list it")
      if example.uses_mpi and mpi.missing then return pending(mpi.missing) end
      local words, folder = checked(name, support.unpack(example, 2)), files.temporary()
      local result = example.uses_mpi and mpi.run(nil, words, folder) or shell.kpl(words, { cwd = folder })
      if support.lacks(result.stderr) then return pending(support.lacks(result.stderr)) end
      assert.matches(example[1], shell.output(result))
    end)
  end

  it("that has lost any one barrier is caught", function()
    local removed = 0
    for name, example in pairs(examples) do
      local source = files.read("examples/" .. name)
      for from, to in source:gmatch "()kpl_team_barrier%(%);()" do
        local flags, args = { "--space", "serial", "--checked=races" }, { support.unpack(example, 2) }
        local result = shell.script(source:sub(1, from - 1) .. source:sub(to), { flags = flags, args = args })
        assert.matches("a race on .*kpl_team_barrier", result.stderr)
        removed = removed + 1
      end
    end
    assert.is_true(removed > 0)
  end)

  it("chaos.lua ends with the same bits everywhere, though its twins have parted", function()
    if support.small then return pending "10,000 steps take a simulated GPU too long" end
    local result = shell.kpl { files.root .. "/examples/chaos.lua" }
    assert.matches("differ by 13%.5\ndigest 4270409320\n", shell.output(result))
  end)

  it("turbulence.lua writes the same bits everywhere", function()
    local folder, script = files.temporary(), files.root .. "/examples/turbulence.lua"
    shell.output(shell.kpl({ "--digests", "digests", script, 16, 1 }, { cwd = folder }))
    assert.matches("kpl.fft.inverse\tgrid\t9e563a9739f5ce0e\n", files.read(folder .. "/digests"))
  end)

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
    assert.matches("would replace the input", shell.kpl(checked("heat.lua", "heat.npy"), { cwd = folder }).stderr)
    assert.equal("precious", files.read(folder .. "/heat.npy"))
  end)
end)
