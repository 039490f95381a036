-- How errors find their lines in scripts and included files, and in the log of each compiler that is installed.
-- One space is enough.

local kpl = require "kpl"
local scripts = require "spec.jit.scripts"
local support = require "spec.support"
local blame, launch, raises, files = scripts.blame, scripts.launch, support.raises, support.files

after_each(kpl.finalize)

describe("a compile error", function()
  local wrong = "x(i) = 1;\nx(i) = nonesuch; /*!*/"

  it("has the same line in a script with a byte-order mark, a shebang and CRLF", function()
    blame("\239\187\191#!/usr/bin/env kpl\r\n" .. launch(wrong):gsub("\n", "\r\n"), "nonesuch")
  end)

  it("finds a literal that is far from its launch, and the right one of two that are equal", function()
    blame("local body = [[\n" .. wrong .. "]]\n\n\nkpl.parallel_for(4, { x = x }, body)")
    local path, run = scripts.save("pcall(function()\n" .. launch(wrong) .. "end)\n" .. launch(wrong))
    raises(run, path .. ":13: ")
  end)

  it("gives the launch's line and the line in the body, where that is not a literal", function()
    local path, run = scripts.save [[
      local body = "x(i) = 1;\n" .. "x(i) = nonesuch;"

      kpl.parallel_for(4, { x = x }, body)
    ]]
    raises(run, path .. ":3: ", "line 2 of the body", "x(i) = nonesuch;")
  end)

  it("marks the column, and lists several mistakes", function()
    local message = blame(launch "  x(i) = nonesuch; /*!*/\nx(i) = another;", "another")
    local caret = require("kpl").space():name() == "cuda" and "" or "           ^\n" -- NVRTC tells no column
    assert.matches("\n    x(i) = nonesuch; /*!*/\n" .. caret, message, 1, true)
  end)

  it("points at a comment that is never closed, and refuses a NUL", function()
    blame(launch "x(i) = 1;\n/*!*/ /* x(i) = 2;", "never closed")
    raises(function() kpl.library "int a;\0" end, "NUL")
  end)

  it("points into an included file, and at the right line after one", function()
    local header = files.write(scripts.folder .. "/wrong.h", "\239\187\191// one\r\ndouble b = nonesuch;\r\n")
    raises(select(2, scripts.save(launch '#include "wrong.h"')), header .. ":2: ", "double b = nonesuch;")
    blame(launch('#include <math.h>\n#if 0\n#include "wrong.h"\n#include "absent.h"\n#endif\n' .. wrong))
    blame(launch 'x(i) = 1;\n#include "absent.h" /*!*/', "cannot include", "No such file")
  end)
end)

describe("included files", function()
  it("are found beside the file that includes them, and may be included twice or in a circle", function()
    require("lfs").mkdir(scripts.folder .. "/sub")
    files.write(scripts.folder .. "/sub/a.h", '#pragma once\n#include "b.h"\nenum { A = B + 1 };')
    files.write(scripts.folder .. "/sub/b.h", '#ifndef B_H\n#define B_H\n#include "a.h"\nenum { B = 6 };\n#endif\n')
    local _, run = scripts.save [[
      local first, second = kpl.library '#include "sub/a.h"', kpl.library '#include <stdint.h>\n#include "sub/a.h"'
      return (kpl.parallel_reduce(1, {}, "acc += A * B;", { use = { first, second } }))
    ]]
    assert.equal(42, run())
  end)
end)

-- These take the longest, and owe nothing to the interpreter.
if jit then return end

for compiler, settings in pairs {
  clang = { cc = "clang" },
  NVRTC = { also_compile = "cuda:sm_90" },
  hiprtc = { also_compile = "hip:gfx90a" },
} do
  describe("an error from " .. compiler, function()
    local function configure()
      kpl.configure { space = "serial", also_compile = settings.also_compile, cc = settings.cc }
    end
    local works = pcall(function()
      configure()
      kpl.parallel_for(1, {}, "")
    end) and (not settings.cc or support.shell.run { settings.cc, "--version" }.status == 0)
    kpl.finalize()
    if not works then return pending(compiler .. " is not installed") end

    for name, mistake in pairs(scripts.mistakes) do
      it("points at the line of " .. name, function()
        configure()
        blame(launch(settings.cc and mistake[1] or "#if KPL_ON_GPU\n" .. mistake[1] .. "\n#endif"), mistake[2])
      end)
    end
  end)
end
