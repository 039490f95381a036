-- Which kernels call the engine's build of sin and exp, and that their bits are those of kernels that do not.
-- One space is enough.
-- CI: no-luajit
local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

local library = [[
  double wave(double a, double angle) { return a * sin(angle); }
  double clipped(double a) { return a < 0 ? 0 : a; }]]

describe("a CPU's kernel calls", function()
  for _, case in ipairs {
    { "sin exp", "y(i) = exp(x(i)) + sin(x(i)); if (x(i) < 0) y(i) = 0;" },
    { "sin exp", "double e = exp(x(i)), s = sin(x(i)); y(i) = e + s > 1 ? 1 : s;" },
    { "sin exp", "for (int k = 0; k < n; k++) y(i) += exp(k * x(i)) * cos(k * x(i));" },
    { "sin", "double e = exp(x(i)), s = sin(x(i)); y(i) = x(i) < 0 ? e + s : s;" },
    { "sin", "y(i) = sin(x(i)) + (x(i) < 0 ? exp(x(i)) * sin(x(i)) : 0);" },
    { "sin", "double s = sin(n); if (x(i) < 0) y(i) = s;" },
    { "sin", "y(i) = wave(2, x(i));" },
    { "sin", "if (x(i) < 1) y(i) = clipped(sin(x(i)));" },
    { "", "y(i) = exp(x(i));" },
    { "", "if (x(i) < 0) return; const double a = 0.3; y(i) = x(i) * cos(a);" },
    { "", "for (int k = 0; k < n; k++) y(i) += k * cos(x(i));" },
    { "", "if (x(i) < 2) for (int k = 0; k < 8; k++) y(i) += x(i) * cosf(0.7f * k);" },
    { "", "if (x(i) < 0) y(i) = wave(x(i), n);" },
    { "", "y(i) = sin(x(i)) + creal(cexp(kpl_complex(x(i), n)));" },
  } do
    it(("{%s} for %s"):format(case[1], case[2]), function()
      local folder = files.temporary()
      local source = shell.output(shell.script(([[
        local kpl = require "kpl"
        local args = { x = kpl.view("double", 9), y = kpl.view("double", 9), n = 3 }
        kpl.parallel_for("tried", 9, args, %q, { use = { kpl.library %q } })
        io.write(io.popen("cat tried-*.c"):read "*a")]]):format(case[2], library),
        { cwd = folder, flags = { "--space", "serial", "--dump-source", folder } }))
      local called = {}
      for name in source:gmatch "#define KPL_CALLS_(%u+) 1" do called[#called + 1] = name:lower() end
      assert.equal(case[1], table.concat(called, " "))
    end)
  end
end)

describe("exp, sin, cos and tan have the same bits, called or compiled,", function()
  for _, type in ipairs { "double", "float" } do
    it("for a " .. type, function()
      local count = 70001 -- too many for a quick build
      local args = { x = kpl.view(type, count), y = kpl.view(type, { 4, count }), never = 0 }
      kpl.parallel_for(count, args, "x(i) = ldexp(i % 2 ? i : -i, i / 1000 - 24);")
      local body = "y(0, i) = exp(x(i)), y(1, i) = sin(x(i)), y(2, i) = cos(x(i)), y(3, i) = tan(x(i));"
      kpl.parallel_for(count, args, body)
      args.called, args.y = args.y, kpl.view(type, { 4, count })
      kpl.parallel_for(count, args, body .. "if (never) y(0, i) = sin(never);")
      assert.equal(0, kpl.parallel_reduce(kpl.mdrange(args.y), args, "acc += y(i, j) != called(i, j);"))
    end)
  end
end)
