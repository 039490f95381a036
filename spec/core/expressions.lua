-- Checks many C expressions in one kernel. A case is { expression, type, value }, and the value may be left out.
-- It may have a `tolerance` of its own.
-- Types are held by static assertions, so a compiler that is given the kernel by --also-compile checks them too.

local kpl = require "kpl"
local files = require "spec.support.files"

local expressions = {}

--- The names that the files of jit/kernels/builtins provide as kpl_std_NAME, as a set.
expressions.provided = {}
for _, file in ipairs(files.list("jit/kernels/builtins", "%.h$")) do
  for line in files.read("jit/kernels/builtins/" .. file):gmatch "// provides:([^\n]*)" do
    for name in line:gmatch "kpl_std_([%w_]+)" do expressions.provided[name] = true end
  end
end

-- Tells types apart by what they keep of -1, 0.5 and 2.
local CHECKS = [[
  #define TRAITS(T) (sizeof(T) + 100 * ((T)-1 < 0) + 1000 * ((T)0.5 != 0) + 10000 * ((T)2 == 1))
  #define CHECK(n, T, text, ...) { \
    uses = 0; \
    auto value = __VA_ARGS__; \
    enum { is_right = TRAITS(typeof(value)) == TRAITS(T) }; \
    static_assert(is_right, text " is not " #T); \
    if (i == 0) values(n) = value, counts(n) = uses; \
  }
  double counted(int *uses, double value) { return ++*uses, value; }
]]

local function assert_close(want, got, tolerance, expression)
  if want == got or (want ~= want and got ~= got) then return end
  assert(math.abs(got / want - 1) <= tolerance, ("%s is %.17g, not %.17g"):format(expression, got, want))
end

--- In the expressions, X(v) is the number v as a `real`, hidden from the compiler. Each X must be evaluated once.
--- Options: `real`, by default double; the relative `tolerance`, by default 0; statements to run `before`; more
--- `arguments`; and a `policy`, whose first index must be called i.
function expressions.check(cases, options)
  options = options or {}
  local lines = {
    ("typedef %s real; int uses = 0;"):format(options.real or "double"),
    "#define X(v) ((real)counted(&uses, one * (v)))",
    options.before or "",
  }
  for n, case in ipairs(cases) do
    lines[#lines + 1] = ('CHECK(%d, %s, "%s", %s)'):format(n - 1, case[2], case[1]:gsub('"', "'"), case[1])
  end
  local values, counts = kpl.view("double", #cases), kpl.view("int", #cases)
  local arguments = { values = values, counts = counts, one = 1 }
  for name, value in pairs(options.arguments or {}) do arguments[name] = value end
  local body = table.concat(lines, "\n")
  kpl.parallel_for(options.policy or 1, arguments, body, { use = { kpl.library(CHECKS) } })

  values, counts = values:to_table(), counts:to_table()
  for n, case in ipairs(cases) do
    if case[3] then assert_close(case[3], values[n], case.tolerance or options.tolerance or 0, case[1]) end
    assert(counts[n] == select(2, case[1]:gsub("%f[%w_]X%(", "")), case[1] .. " does not evaluate each argument once")
  end
end

return expressions
