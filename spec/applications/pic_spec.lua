-- The particle-in-cell application of examples/pic, at small sizes.
-- CI: cuda no-luajit

local kpl = require "kpl"
local launch = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

local main, input = files.root .. "/examples/pic/main.lua", files.root .. "/examples/pic/two_stream.txt"

describe("the particle-in-cell application", function()
  if launch.missing then return pending(launch.missing) end

  local function run(ranks, folder, settings, flag)
    local words = { flag or "--threads=1", main, input }
    for word in settings:gmatch "%S+" do words[#words + 1] = word end
    return launch.run(ranks, words, folder)
  end

  local function digest_of(...) return shell.output(run(...)):match "\ndigest (%x+)\n" end

  -- Its particles are fast enough to cross several ranks in a step.
  local tiny, pinned = "cells=16,13 per_cell=4 spread=30 sort_every=2 vtk_every=0 picture_every=0 ", "d8d7459134010a98"

  it("has one digest on every space", function()
    assert.equal(pinned, digest_of(nil, files.temporary(), tiny .. "end_step=6", "--threads=2"))
  end)

  if kpl.space():name() ~= "openmp" or jit then return end

  it("has that digest on 4 ranks, and after a restart on other ranks", function()
    local folder = files.temporary()
    assert.equal(pinned, digest_of(4, files.temporary(), tiny .. "end_step=6"))
    assert.not_equal(pinned, digest_of(2, folder, tiny .. "end_step=3"))
    assert.matches("pic.h5: it has dt = 0.1, and not 0.2", run(nil, folder, tiny .. "dt=0.2").stderr)
    local output = shell.output(run(3, folder, tiny .. "end_step=6"))
    assert.matches("from step 3;.*digest " .. pinned, output)
  end)

  it("refuses a checkpoint that is damaged or cut short, and leaves it as it is", function()
    local folder = files.temporary()
    shell.output(run(nil, folder, tiny .. "end_step=1"))
    local whole = files.read(folder .. "/pic.h5")
    local at = #whole - 10000 -- among the particles
    for bytes, message in pairs {
      [whole:sub(1, at) .. "damage" .. whole:sub(at + 7)] = "it is damaged",
      [whole:sub(1, at)] = "truncated",
    } do
      files.write(folder .. "/pic.h5", bytes)
      assert.matches("^cannot go on from pic.h5: .*" .. message, run(nil, folder, tiny .. "end_step=2").stderr)
      assert.is_true(bytes == files.read(folder .. "/pic.h5"))
    end
  end)

  it("stops before its first step if it could not save", function()
    local result = run(nil, files.temporary(), "name=absent/run")
    assert.same({ 1, "", "cannot save files with name = absent/run: No such file or directory\n" },
      { result.status, result.stdout, result.stderr })
  end)

  it("keeps particles in the box however fast they are, and stops if the energy is not finite", function()
    local result = run(nil, files.temporary(), "cells=13,7 per_cell=64 end_step=2 drift=1e300 spread=1e18", "--checked")
    assert.matches("^step 2: .* not finite\n$", result.stderr)
  end)

  it("has no race, and reads nothing that is unwritten", function()
    assert.equal(pinned, digest_of(nil, files.temporary(), tiny .. "end_step=6", "--checked=races,init"))
  end)

  it("grows at the rate of theory, and writes its files", function()
    local folder = files.temporary()
    local output = shell.output(run(nil, folder, "cells=64,4 per_cell=16 spread=0.01 end_step=240 picture_every=240"))
    assert.near(math.sqrt(1 / 8), tonumber(output:match "growth rate (%S+), and 0%.3536 in theory"), 0.005)
    assert.same({ "pic-000200.vti", "pic-000200.vtp", "pic-000240.png", "pic-000240.vti", "pic-000240.vtp", "pic.h5" },
      files.list(folder))
  end)

  it("fails if the grid is too coarse to agree with theory", function()
    local result = run(nil, files.temporary(), "cells=8,4 per_cell=16 spread=0 vtk_every=0 picture_every=0")
    assert.matches("does not agree with theory", result.stderr)
  end)

  it("names the file and the line of a bad parameter", function()
    local folder = files.temporary()
    files.write(folder .. "/odd.txt", (files.read(input):gsub("per_cell = 128", "per_cell = 7")))
    assert.matches("odd.txt:5: per_cell must be even", launch.run(nil, { main, "odd.txt" }, folder).stderr, 1, true)
  end)

  it("says once on several ranks, with no traceback, that there are too few cells for them", function()
    local result = run(3, files.temporary(), "cells=4,8")
    assert.equal(1, result.status)
    assert.equal(1, select(2, result.stderr:gsub("argument 2: there are too few cells for 3 ranks", "")))
    assert.not_matches("traceback", result.stderr)
  end)
end)
