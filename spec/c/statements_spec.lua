-- Launches in one statement: from C and C++, in statements.c, and from ctypes.
-- One space is enough.
-- CI: sanitizers no-luajit
local support = require "spec.support"
local shell, files = support.shell, support.files

local source = files.root .. "/spec/c/statements.c"
local options = { env = { KPL_SPACE = "serial", GLIBC_TUNABLES = "glibc.malloc.tcache_count=0" } }

-- What each SHOW of the program must say, at its own line.
local errors = { "'misspelt'", "ends before it starts", "out of bounds", "argument 'none' lacks a value", "at 2",
  "is not one double", "unknown reducer 'total'" }

local function check(program)
  local output, line, shown = "\n" .. shell.output(shell.run({ program }, options)), 0, 0
  for text in files.read(source):gmatch "([^\n]*)\n" do
    line = line + 1
    if text:find "^  SHOW%(" then
      shown = shown + 1
      local place = ("\n%s:%d: "):format(source, line):gsub("%p", "%%%0")
      assert.matches(errors[shown], output:match(place .. "([^\n]*)") or output, 1, true)
      assert.matches(place, output)
    end
  end
  assert.equal(#errors, shown)
end

describe("a launch in one statement", function()
  it("runs from C, repeats with no compiling or leak, and has its errors at the caller's line", function()
    check(files.build .. "/spec/c/kpl-statements")
  end)

  if support.sanitized then return end

  it("does the same from C++11", function()
    local program = files.temporary() .. "/statements"
    shell.output(shell.run { "c++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "-Isrc/include", "-x", "c++", source,
      "-L" .. files.build, "-lkpl", "-Wl,-rpath," .. files.build, "-o", program })
    check(program)
  end)

  it("does not compile with an argument or a result of a type that it does not know", function()
    local function compiles(language, result, argument)
      local text = ([[#include "kpl.h"
        int f(kpl_engine *e, %s *r, %s a) {
          return KPL_PARALLEL_REDUCE(e, "", kpl_range(0, 1), "", "sum", r, KPL_ARG(a));
        }
      ]]):format(result, argument)
      return shell.run({ "cc", "-fsyntax-only", "-Isrc/include", "-x", language, "-" }, { stdin = text }).status == 0
    end
    for _, language in ipairs { "c", "c++" } do
      assert.same({ true, false, false }, { compiles(language, "float", "const kpl_view *"),
        compiles(language, "float", "double *"), compiles(language, "char", "int") })
    end
  end)

  it("runs from ctypes, which need declare only the first members of a policy", function()
    local python = shell.python()
    if not python then return pending "there is no Python" end
    assert.equal("0 7.5\n", shell.output(shell.run({ python, "-c", [[
import ctypes as c, sys
P, S, I = c.c_void_p, c.c_char_p, c.c_int
def struct(*types):
    return type("S", (c.Structure,), {"_fields_": [(f"f{n}", t) for n, t in enumerate(types)]})
Named, Policy = struct(S, I, P, P, c.c_int64), struct(c.c_size_t, I, I, c.c_int64 * 8, c.c_int64 * 8)
Statement = struct(c.c_size_t, S, I, I, S, c.POINTER(Policy), S, c.POINTER(Named), I, S, S, P)
kpl, engine, result = c.CDLL(sys.argv[1]), P(), c.c_double()
kpl.kpl_named_double.restype = Named
kpl.kpl_engine_create(None, c.byref(engine))
args, policy = (Named * 1)(kpl.kpl_named_double(b"a", c.c_double(2.5))), Policy(c.sizeof(Policy), 0, 0, (0,), (3,))
statement = Statement(c.sizeof(Statement), None, 0, 1, None, c.pointer(policy), b"acc += a * i;", args, 1, None, None,
                      c.addressof(result))
print(kpl.kpl_execute(engine, c.byref(statement)), result.value)
]], files.build .. "/libkpl.so" }, options)))
  end)
end)
