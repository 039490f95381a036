-- One space is enough: nothing is launched.

local parameters = require "examples.lib.parameters"
local support = require "spec.support"
local files = support.files

local rules = {
  { "cells", count = 2, whole = true, least = 1, most = 100 },
  { "dt", above = 0, default = 0.5 },
  { "name", text = true, default = "run" },
  { "solver", text = true, choices = { "cg", "jacobi" }, default = "cg" },
  { "probe", repeats = true, check = function(at, run) return at >= run.cells[1] and "a probe is outside" or nil end },
}

local function read(text, ...)
  local path = files.temporary() .. "/run.txt"
  files.write(path, text)
  return parameters.read({ [0] = "main.lua", path, ... }, rules)
end

describe("a parameter file", function()
  local clean = "# A run\ncells = 4 6\ndt = 0.001 # short\nname = my run\nprobe = 1\nprobe = 2\n"
  local values = { cells = { 4, 6 }, dt = 0.001, name = "my run", solver = "cg", probe = { 1, 2 } }

  it("gives its values, and defaults for the rest", function() assert.same(values, read(clean)) end)

  it("reads the same as other editors and other habits save it", function()
    assert.same(values, read("\239\187\191" .. clean:gsub("\n", "\r\n")))
    assert.same(values, read((clean:gsub("\n", "\r"))))
    assert.same(values, read '\tCells=4,\t6 \n\nDT\194\160= 1d-3\nname = "my run"\nprobe = +1\nprobe = 2.0')
  end)

  it("gives way to the command line", function()
    local run = read(clean, "dt=2", "probe=3")
    assert.same({ 2, { 3 } }, { run.dt, run.probe })
    support.raises(function() read(clean, "dt=-1") end, "argument 2: dt must be above 0, not -1")
  end)

  for text, message in pairs {
    ["\ncels = 1 1"] = "run.txt:2: there is no parameter 'cels'; the parameters are cells, dt,",
    ["cells = 1 101"] = "run.txt:1: cells must be at most 100, not 101",
    ["cells = 1 1.5"] = "run.txt:1: cells must be a whole number",
    ["cells = 1"] = "run.txt:1: cells takes 2 numbers",
    ["dt = 0,5"] = "run.txt:1: dt takes one number, not '0,5'",
    ["dt = nan"] = "run.txt:1: dt must be a number",
    ["dt 1"] = "run.txt:1: expected 'name = value'",
    ["dt = 1\ndt = 2"] = "run.txt:2: dt was already given",
    ["solver = fft"] = "run.txt:1: solver must be one of cg, jacobi",
    ["probe = 9\ncells = 4 4"] = "run.txt:1: a probe is outside",
    ["dt = 1"] = "run.txt: cells is missing",
    ["\255\254d\0t\0"] = "run.txt: this is not UTF-8 text",
  } do
    it("is refused with: " .. message, function() support.raises(function() read(text) end, message) end)
  end
end)
