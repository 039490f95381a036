-- Scripts whose C is wrong, and what the error must say. Each is run from a file, in this process.

local assert = require "luassert"
local support = require "spec.support"

local scripts = { folder = support.files.temporary() }

--- Returns the script's path, and a function that runs it with `kpl` and a view `x` in scope.
function scripts.save(source)
  local path = support.files.write(scripts.folder .. "/it's a (script).lua", source)
  local kpl = require "kpl"
  local environment = setmetatable({ kpl = kpl, x = kpl.view("x", "double", 4) }, { __index = _G })
  return path, assert(loadfile(path, "t", environment))
end

--- The error must be at the line that holds "/*!*/", show that line and the given words, and hide all that is ours.
function scripts.blame(source, ...)
  local path, run = scripts.save(source)
  local before, line = source:match "^(.-)([^\n]*/%*!%*/[^\r\n]*)"
  local number = 1 + select(2, before:gsub("\n", ""))
  local shown = line:gsub("^.*%[%[", ""):gsub("%]%].*", ""):match "^%s*(.-)%s*$"
  local message = support.raises(run, ("%s:%d: "):format(path, number), shown, ...)
  assert.does_not.match("kpl[_-]", (message:gsub(path:gsub("%p", "%%%0"), "")))
  return message
end

--- Bodies, and words that their errors hold.
scripts.mistakes = {
  ["an undeclared name"] = { "double a = 1;\nx(i) = a + nonesuch; /*!*/\nx(i) += 1;", "nonesuch" },
  ["a mistake inside an accessor"] = { "x(i) = 1;\nx(i + nonesuch) = 2; /*!*/", "nonesuch" },
  ["a floating-point index"] = { "double half = 0.5 * i;\nx(half) = 2; /*!*/\nx(i) = 1;", "kpl.int64" },
  ["too many indices"] = { "x(i) = 1;\nx(i, i) = 2; /*!*/", "'x' is a view of rank 1: write x(i)" },
  ["square brackets on a view"] = { "x(i) = 1;\nx[i] = 2; /*!*/", "write x(i)" },
  ["a wrong argument of a built-in"] = { "struct pair { int a, b; } p = {1, 2};\nx(i) = sqrt(p); /*!*/" },
  ["a function that is declared and never defined"] = { "double absent(double); x(i) = absent(x(i)); /*!*/", "absent" },
}

function scripts.launch(body) return "local n = 4\n\nkpl.parallel_for(n, { x = x }, [[\n" .. body .. "\n]])\n" end

return scripts
