-- The particle-in-cell application of examples/pic, at small sizes.
-- CI: cuda no-luajit

local kpl = require "kpl"
local launch = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

local main, input = files.root .. "/examples/pic/main.lua", files.root .. "/examples/pic/two_stream.in"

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
    assert.equal(pinned, digest_of(nil, files.temporary(), tiny .. "steps=6", "--threads=2"))
  end)

  if kpl.space():name() ~= "openmp" or jit then return end

  it("has that digest on 4 ranks, and after a restart on other ranks", function()
    local folder = files.temporary()
    assert.equal(pinned, digest_of(4, folder, tiny .. "steps=6"))
    assert.not_equal(pinned, digest_of(2, folder, tiny .. "steps=3"))
    assert.matches("pic.h5 has dt = 0.1, and not 0.2", run(nil, folder, tiny .. "dt=0.2 restart=pic.h5").stderr)
    local output = shell.output(run(3, folder, tiny .. "steps=6 restart=pic.h5"))
    assert.matches("from step 3;.*digest " .. pinned, output)
  end)

  it("has no race, and reads nothing that is unwritten", function()
    assert.equal(pinned, digest_of(nil, files.temporary(), tiny .. "steps=6", "--checked=races,init"))
  end)

  it("grows at the rate of theory, and writes its files", function()
    local folder = files.temporary()
    local output = shell.output(run(nil, folder, "cells=64,4 per_cell=16 spread=0.01 steps=240 picture_every=240"))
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
    files.write(folder .. "/odd.in", (files.read(input):gsub("per_cell = 128", "per_cell = 7")))
    assert.matches("odd.in:5: per_cell must be even", launch.run(nil, { main, "odd.in" }, folder).stderr, 1, true)
  end)
end)
