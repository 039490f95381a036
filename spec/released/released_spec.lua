-- The programs of a release, unchanged, against this build. See README.md in this folder.
-- One space is enough.

local mpi = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

local release = files.root .. "/spec/released/0.1.0"

-- What each example prints once it has checked itself, and arguments that make it small.
local examples = {
  ["cg.lua"] = { "root mean square error", 7 },
  ["heat.lua"] = { "largest difference from the analytic decay", 12, 20 },
  ["heat_mpi.lua"] = { "largest difference from the analytic decay", 11, 5, uses_mpi = true },
  ["lennard_jones.lua"] = { "500 atoms", 5, 3 },
  ["monte_carlo.lua"] = { "mean distance 1%.2", 20000 },
  ["spmv.lua"] = { "every row agrees", 300 },
  ["transpose.lua"] = { "every element is in its place", 70, 45 },
  ["tune_tile.lua"] = { "best tile", 100 },
}

describe("release 0.1.0's example", function()
  for _, name in ipairs(files.list(release, "%.lua$")) do
    it(name .. " passes its own check", function()
      local example = examples[name]
      if example.uses_mpi and mpi.missing then return pending(mpi.missing) end
      local words, folder = { release .. "/" .. name, support.unpack(example, 2) }, files.temporary()
      local result = example.uses_mpi and mpi.run(nil, words, folder) or shell.kpl(words, { cwd = folder })
      assert.matches(example[1], shell.output(result))
    end)
  end
end)

-- The rest do not depend on the interpreter that runs this file.
if jit then return end

--- Builds one of the release's hosts on the release's header, and returns its path.
local function build_host(name, ...)
  local program, folder = files.temporary() .. "/host", release .. "/embed"
  local sanitizers = support.sanitized and "-fsanitize=address,undefined" or "-fno-sanitize=all"
  shell.output(shell.run { "cc", sanitizers, "-I", folder, folder .. "/" .. name, "-o", program, ... })
  return program
end

describe("release 0.1.0's", function()
  it("C host, built on that release's kpl.h, runs with this library", function()
    local program = build_host("c_host.c", files.build .. "/libkpl.so.0", "-Wl,-rpath," .. files.build)
    assert.matches("pi is 3.141592654", shell.output(shell.run { program }), 1, true)
  end)

  it("Lua host runs with this module", function()
    local lua = shell.run { "pkg-config", "--cflags", "--libs", "lua5.4" }
    if lua.status ~= 0 then return pending "pkg-config does not know lua5.4" end
    local flags = { ('-DKPL_MODULES="%s/lua/5.4/?.so"'):format(files.build), "-ldl" }
    for flag in lua.stdout:gmatch "%S+" do flags[#flags + 1] = flag end
    local program = build_host("lua_host.c", support.unpack(flags))
    assert.matches("is 1000000", shell.output(shell.run { program }))
    local simulated = shell.run({ program }, { env = { LD_LIBRARY_PATH = files.build .. "/sim/cuda" } })
    assert.matches("is 1000000, from a lent CUDA stream", shell.output(simulated))
  end)

  it("files are as they were released", function()
    shell.output(shell.run({ "sha256sum", "--check", "--quiet", release .. ".sha256" }, { cwd = release }))
  end)
end)
