-- Every way to reach exp and its kin gives the bits of a plain call.
-- CI: hip no-luajit
local kpl = require "kpl"
local support = require "spec.support"
local shell = support.shell

local n = 200
local x = kpl.from_table("double", support.random(1):doubles(n, 0.1, 9))

--- How many items give each pair of expressions different values.
local function differences(pairs_of_expressions, before, options)
  local lines = { before }
  for k, pair in ipairs(pairs_of_expressions) do
    lines[k + 1] = ("differs(i, %d) = (%s) != (%s);"):format(k - 1, pair[1], pair[2])
  end
  local differs = kpl.view("int", { n, #pairs_of_expressions })
  kpl.parallel_for(n, { x = x, differs = differs }, table.concat(lines, "\n"), options)
  return differs
end

local function plain_results()
  local y = kpl.view("double", n)
  kpl.parallel_for(n, { x = x, y = y }, "y(i) = tgamma(x(i)) + sin(x(i));")
  return y
end

describe("a maths function has the same bits", function()
  it("under each of its names, through a pointer and in a library", function()
    local library = kpl.library [[
      double apply(double (*f)(double), double at) { return f(at); }
      double inside(double at) { return erfc(at); }
    ]]
    local cases = {
      { "__builtin_erfc(x(i))", "erfc(x(i))" }, { "__builtin_erfcf(x(i))", "erfc(narrow)" },
      { "erfcf(x(i))", "erfc(narrow)" }, { "apply(erfc, x(i))", "erfc(x(i))" }, { "single(narrow)", "erfc(narrow)" },
      { "inside(x(i))", "erfc(x(i))" }, { "sine", "sin(x(i))" }, { "cosine", "cos(x(i))" },
      { "erfc(i % 9)", "erfc((double)(i % 9))" }, { "atan2(narrow, 3)", "atan2((double)narrow, 3.0)" },
      { "creal(cexp(x(i)))", "exp(x(i))" }, { "pow(x(i), 2)", "x(i) * x(i)" },
    }
    local before = "float narrow = x(i), (*single)(float) = erfcf; double sine, cosine; sincos(x(i), &sine, &cosine);"
    assert.view_equal(kpl.view("int", { n, #cases }), differences(cases, before, { use = { library } }))
  end)

  it("when a compiler can work it out early", function()
    local cases = {}
    for k = 1, 8 do cases[k] = { ("erfc(%d / 7.0)"):format(k), ("erfc((zero + %d) / 7)"):format(k) } end
    cases[9] = { "exp(1767 / 1000.)", "exp((zero + 1767) / 1000)" }
    local against_rounded = " == 0x1.769bee00f71b1p+2 ? 1 : 2" -- which kpl's exp misses by a bit
    cases[10] = { "exp(1.767)" .. against_rounded, "exp(1.767 + zero)" .. against_rounded }
    assert.view_equal(kpl.view("int", { n, #cases }), differences(cases, "const double zero = x(i) < 0;"))
  end)

  it("in code that kpl does not read, and in an algorithm's expression", function()
    local y = kpl.view("double", n)
    kpl.parallel_for(n, { x = x, y = y }, "#ifdef __ANY\n#endif\ny(i) = tgamma(x(i)) + sin(x(i));")
    assert.view_equal(plain_results(), y)
    kpl.deep_copy(y, 0)
    kpl.algo.transform(x, y, "tgamma(x) + sin(x)")
    assert.view_equal(plain_results(), y)
  end)
end)

describe("a maths function", function()
  it("keeps nearly all its digits under contracted and fast maths", function()
    local body = "y(i) = log(exp(x(i) * 70) * pow(x(i), x(i) * 3)) + sin(x(i) * 0x1p45) + tanh(x(i)) + erfc(x(i));"
    local strict, y = kpl.view("double", n), kpl.view("double", n)
    kpl.parallel_for(n, { x = x, y = strict }, body)
    for _, mode in ipairs { "contract", "fast" } do
      kpl.parallel_for(n, { x = x, y = y }, body, { math = mode })
      assert.view_near(strict, y, 1e-12)
    end
  end)

  it("may fill a table in code that kpl does not read, where gcc allows that", function()
    if not shell.run({ "cc", "--version" }).stdout:find "Free Software" then return pending "cc is not gcc" end
    if os.getenv "KPL_CC" then return pending "KPL_CC may name another compiler" end
    assert.matches("^9", shell.output(shell.script([[
      local kpl = require "kpl"
      local use = { kpl.library "#ifdef __ANY\n#endif\nstatic const double table[] = {exp(0.0), pow(2, 3)};" }
      print(kpl.parallel_reduce(1, {}, "acc += table[0] + table[1];", { use = use }))
    ]], { flags = { "--space", "serial" }, env = { KPL_ALSO_COMPILE = false } })))
  end)
end)
