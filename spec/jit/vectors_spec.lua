-- One space is enough.
-- CI: no-luajit
local support = require "spec.support"
local files, shell = support.files, support.shell

describe("gcc vectorises the loop of", function()
  local stencil = "w(i, j, k) = u(i - 1, j, k) + u(i, j + 1, k) + u(i, j, k - 1);"
  for _, case in ipairs {
    { "a triad", 'kpl.parallel_for(9, { x = line(), y = line() }, "y(i) += 3 * x(i);")' },
    { "a complex multiply-add", 'kpl.parallel_for(9, { a = kpl.complex(1, 2), x = line "complex128", '
      .. 'y = line "complex128" }, "y(i) += a * x(i);")', shows = "= vect_[^\n]* %* " },
    { "exp, log and erfc", 'kpl.parallel_for(9, { x = line() }, "x(i) = x(i) > 1 ? exp(x(i)) : erfc(log(x(i)));")' },
    { "sin and pow of floats", 'kpl.parallel_for(9, { x = line "float" }, "x(i) = pow(x(i), sin(x(i)));")' },
    { "a sum of cosines, under fast maths",
      'kpl.parallel_reduce(9, { x = line() }, "acc += cos(x(i));", { math = "fast" })' },
    { "a flux limiter in a library", [=[kpl.parallel_for(8, { x = line(), y = line() },
      "y(i) = limit(x(i), x(i + 1)) + limit(x(i + 1), x(i));", { use = { kpl.library [[
        double limit(double a, double b) {
          double slope = kpl_min(kpl_min(fabs(a), fabs(b)), kpl_max(fabs(a + 2 * b) / 6, fabs(2 * a + b) / 5));
          return a * b > 0 ? copysign(slope, b) : 0;
        }]] } })]=] },
    { "a dot product", 'kpl.parallel_reduce(9, { x = line(), y = line() }, "acc += x(i) * y(i);")' },
    { "a sum of floats", 'kpl.parallel_reduce(9, { x = line "float" }, "acc += x(i);", kpl.sum "float")' },
    { "a maximum", 'kpl.parallel_reduce(9, { x = line() }, "acc = kpl_max(acc, x(i));", kpl.max "double")' },
    { "a sum over an mdrange", 'kpl.parallel_reduce(inner, { u = cube() }, "acc += u(i, j, k);")' },
    { "a stencil", ("kpl.parallel_for(inner, { u = cube(), w = cube() }, %q)"):format(stencil) },
    { "a layout-left stencil", ("kpl.parallel_for(inner, { u = cube 'left', w = cube 'left' }, %q)"):format(stencil) },
    { "a team", 'kpl.parallel_for(kpl.team(1), { x = line() }, "KPL_TEAM_FOR(j, 0, kpl_size(x)) { x(j) *= 3; }")' },
  } do
    it(case[1], function()
      if not shell.run({ "cc", "--version" }).stdout:find "Free Software" then return pending "cc is not gcc" end
      local folder = files.temporary()
      -- The report names the user's line wherever a load of the body's becomes a vector.
      shell.output(shell.script([[
        local kpl = require "kpl"
        local inner = kpl.mdrange({ 1, 1, 1 }, { 8, 8, 8 })
        local function line(type) return kpl.view(type or "double", 9) end
        local function cube(layout) return kpl.view("double", { 9, 9, 9 }, { layout = layout }) end
      ]] .. case[2], {
        cwd = folder,
        flags = { "--space", "serial", "--cache-dir", folder },
        env = { KPL_CC = "cc -fdump-tree-optimized-lineno=report", KPL_ALSO_COMPILE = false, KPL_CHECKED = false },
      }))
      local vector_load = "%[kpl%-%x+:1:%d+[^\n]*vect_[^\n]*= [^\n]*MEM <vector"
      assert.matches(case.shows or vector_load, files.read(folder .. "/report"))
    end)
  end
end)
