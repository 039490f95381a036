-- CI: cuda no-luajit

local launch = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

if launch.missing then return pending("examples/hydro: " .. launch.missing) end

local folder = files.root .. "/examples/hydro/"

local function start(ranks, flags, parameters, words, cwd)
  local line = { support.unpack(flags) }
  local rest = { folder .. "main.lua", folder .. parameters, support.unpack(words) }
  for _, word in ipairs(rest) do line[#line + 1] = word end
  return launch.run(ranks, line, cwd or files.temporary())
end

--- A blast on a grid that no number of ranks divides evenly, until its waves have met three of the walls.
local function blast(ranks, flags, cwd, ...)
  return start(ranks, flags, "blast.txt", { "cells=25 21", "size=6 7", "most_dt=0.5", "first_dt=0.5", ... }, cwd)
end

local STEPS, DIGEST = "end_step=12", "digest 47734cf3449bdcff\n"

describe("the hydrodynamics application", function()
  it("matches the kinetic energy that CloverLeaf's authors publish", function()
    if support.small then return pending "a million cells take a simulated GPU too long" end
    local output = shell.output(start(nil, {}, "clover.txt", {}))
    assert.near(1.19316898756307, tonumber(output:match "kinetic energy ([%d.]+)\n"), 1e-11)
  end)

  it("converges to Sod's exact solution", function()
    if support.small then return pending "hundreds of steps take a simulated GPU too long" end
    local function mean_error(cells)
      local output = shell.output(start(nil, {}, "sod.txt", { ("cells=%d 8"):format(cells), "sod_error=0.01" }))
      return tonumber(output:match "exact solution by (%S+)")
    end
    local coarse, fine = mean_error(100), mean_error(400)
    assert.is_true(fine < 0.002 and fine < coarse / 3)
  end)

  it("has the same digest everywhere", function()
    assert.matches(DIGEST, shell.output(blast(nil, {}, nil, STEPS, "checkpoint_every=0")))
  end)

  it("keeps that digest across restarts on 2, 3 and 4 ranks, and saves files for ParaView", function()
    local cwd = files.temporary()
    local first = blast(2, {}, cwd, "end_step=3")
    if support.lacks(first.stderr) then return pending(support.lacks(first.stderr)) end
    shell.output(first)
    assert.matches("from step 3;", shell.output(blast(3, {}, cwd, "end_step=8")))
    assert.matches("from step 8;.*" .. DIGEST, shell.output(blast(4, {}, cwd, STEPS)))
    assert.same({ "blast-000003.vti", "blast-000008.vti", "blast-000012.vti" }, files.list(cwd, "vti$"))
    assert.same({ "blast-000003.png", "blast-000008.png", "blast-000012.png", "blast.h5" }, files.list(cwd, "[^i]$"))
    assert.matches("from step 12;.*" .. DIGEST, shell.output(blast(nil, {}, cwd, STEPS)))
    assert.matches("blast.h5: it has gamma = 1.4, and not 1.5", blast(nil, {}, cwd, "gamma=1.5").stderr)
    assert.matches("blast.h5 is at step 12, which is past end_step", blast(nil, {}, cwd, "end_step=11").stderr)
    assert.matches("which is past end_time", blast(nil, {}, cwd, "end_time=0.01").stderr)
  end)

  it("has no race and reads nothing unwritten, on two ranks", function()
    if require("kpl").space():is_gpu() then return pending "the checker runs on a CPU" end
    assert.matches(DIGEST, shell.output(blast(2, { "--checked=races,init" }, nil, STEPS, "checkpoint_every=0")))
  end)

  it("stops a run that is not finite or would never end, and keeps no checkpoint of it", function()
    local cwd = files.temporary()
    assert.matches("^step 0: .* not finite\n$", blast(nil, {}, cwd, "gas=1e300,1e300", STEPS).stderr)
    assert.matches("^step 10: the time step is .* never end\n$", blast(nil, {}, cwd, "gas=1e-100,1e100").stderr)
    assert.same({}, files.list(cwd))
  end)

  it("takes every parameter file that comes with it", function()
    if support.small then return pending "the parameters do not depend on the space" end
    for _, name in ipairs(files.list(folder, "%.txt$")) do
      assert.matches("^16 x 16 cells from step 0", start(nil, {}, name, { "cells=16,16", "end_step=0" }).stdout)
    end
  end)

  it("names the file and the line of a parameter that is misspelt or out of range", function()
    local path = files.temporary() .. "/run.txt"
    for text, message in pairs {
      ["cells = 8 8\nsise = 1 1\n"] = "run.txt:2: there is no parameter 'sise'",
      ["cells = 8 8\nsize = 1 1\ngas = 1 1\nregion = 1 0 0 1 1 1\n"] = "run.txt:4: a region must end after it starts",
    } do
      files.write(path, text)
      assert.matches(message, launch.run(nil, { folder .. "main.lua", path }).stderr, 1, true)
    end
  end)
end)
