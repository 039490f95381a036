-- Compile errors, from the compiler of the default space.
-- CI: cuda sanitizers

local kpl = require "kpl"
local scripts = require "spec.jit.scripts"
local support = require "spec.support"
local blame, launch, raises = scripts.blame, scripts.launch, support.raises

describe("a compile error", function()
  for name, mistake in pairs(scripts.mistakes) do
    it("points at the line of " .. name, function() blame(launch(mistake[1]), mistake[2]) end)
  end

  it("points at a last statement that lacks its semicolon", function()
    blame(launch "x(i) = 1;\nx(i) += 2 /*!*/\n", ";")
  end)

  it("points at a bracket that is never closed, or never opened", function()
    blame(launch "x(i) = '}';\nif (i > 1) { /*!*/\n  x(i) = 2; // }", "expected a '}'")
    blame(launch "x(i) = 1;\n} /*!*/\nx(i) = 2;", "unexpected '}'")
    blame(launch "x(i = 1; /*!*/\nx(i) = 2;", "expected a ')'")
  end)

  it("points into a library, and into a reducer", function()
    blame([==[
      local library = kpl.library [[
        double twice(double a) {
          return 2 * nonesuch; /*!*/
        }
      ]]
      kpl.parallel_for(4, { x = x }, "x(i) = twice(1);", { use = { library } })
    ]==], "nonesuch")
    blame([==[
      local broken = kpl.reducer { type = "double", init = "acc = 0;",
        join = [[ acc += nonesuch; /*!*/ ]] }
      kpl.parallel_reduce(4, {}, "acc += i;", broken)
    ]==], "nonesuch")
  end)

  it("spells the arguments of an algorithm that was given too few", function()
    raises(function() kpl.parallel_reduce(1, { v = kpl.view("double", 1) }, "acc += kpl_reduce(v,\n0, 1);") end,
      "line 1 of the body", "write kpl_reduce(a [, start [, x, y, x + y]])")
  end)

  it("says that a barrier needs a team policy", function()
    raises(function() kpl.parallel_for(1, {}, "kpl_team_barrier();") end, "needs a team policy")
  end)

  it("names the script once, and the kernel only if it has a label", function()
    local path, run = scripts.save(launch "x(i) = nonesuch;")
    assert.equal(1, select(2, raises(run, path .. ":4: "):gsub("%.lua:", "")))
    raises(function() kpl.parallel_reduce("total", 4, {}, "acc += nonesuch;") end, "kernel 'total' does not compile")
  end)

  it("leaves the engine usable", function()
    raises(function() kpl.parallel_reduce(4, {}, "acc += nonesuch;") end, "nonesuch")
    assert.equal(6, kpl.parallel_reduce(4, {}, "acc += i;"))
  end)
end)
