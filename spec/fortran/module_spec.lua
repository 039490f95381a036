-- kpl.f90: its agreement with kpl.h, and the program cases.f90.
-- One space is enough.
-- CI: no-luajit
local kpl = require "kpl"
local support = require "spec.support"
local shell, files = support.shell, support.files

local module = files.root .. "/src/include/kpl.f90"

if shell.run({ "gfortran", "--version" }).status ~= 0 then
  return it("kpl.f90 works", function() pending "there is no gfortran" end)
end

-- Two types agree if both are pointers, or both are numbers of one kind and size, or structs or arrays of one size.
local AGREEMENT = [[
#include "kpl.h"
#include <type_traits>
template <class A, class B> constexpr bool agree =
    sizeof(A) == sizeof(B) && std::is_pointer_v<A> == std::is_pointer_v<B> &&
    std::is_floating_point_v<A> == std::is_floating_point_v<B> && std::extent_v<A> == std::extent_v<B>;
template <> constexpr bool agree<void, void> = true;
template <class R, class... A, class S, class... B> constexpr bool same_call(R (*)(A...), S (*)(B...)) {
  return agree<R, S> && (agree<A, B> && ...);
}
#define _Bool bool
]]

--- The module's structs and interfaces, as gfortran itself would declare them in C.
local function declarations_in_c(text, folder)
  local part = text:match("^(.-)  ! %-%-%-%- The C library"):gsub("\n  public ::[^\n]*", "")
  files.write(folder .. "/part.f90", part .. "end")
  local c = shell.output(shell.run({ "gfortran", "-fsyntax-only", "-fc-prototypes", "part.f90" }, { cwd = folder }))
  return (c:match "#endif\n(.*)#ifdef __cplusplus")
end

local function names_in(parameters)
  local names = {}
  for name in (parameters:gsub("^void$", "") .. ","):gmatch "([%w_]+)%s*," do names[#names + 1] = name end
  return names
end

--- Returns the compiler's complaints, which are "" if all agrees, and how many things were compared.
local function compare_with_header(text)
  local folder, header = files.temporary(), files.read "src/include/kpl.h"
  local c = declarations_in_c(text, folder)
  local lines = { AGREEMENT, "namespace fortran {", c, "}" }
  local function claim(format, ...) lines[#lines + 1] = "static_assert(" .. format:format(...) .. ");" end
  for list in text:gmatch "parameter[^\n]-::([^\n]*)" do
    for name, value in list:gmatch "(KPL_[%u_]+) = (%d+)" do claim("%s == %s", name, value) end
  end
  for members, name in c:gmatch "typedef struct [%w_]+ (%b{}) ([%w_]+);" do
    local ours, theirs = "fortran::" .. name, name:gsub("^c_", "kpl_")
    claim("sizeof(%s) == sizeof(%s)", ours, theirs)
    for member in members:gsub("%[%d+%]", ""):gsub("%)%(%)", ""):gmatch "([%w_]+);" do
      claim("offsetof(%s, %s) == offsetof(%s, %s)", ours, member, theirs, member)
      claim("agree<decltype(%s::%s), decltype(%s::%s)>", ours, member, theirs, member)
    end
  end
  for name, parameters in c:gmatch "(kpl_[%w_]+) %(([^)]*)%);" do
    claim("same_call(fortran::%s, %s)", name, name)
    assert.same(names_in(header:match("KPL_API [^(]-" .. name .. "%(([^)]*)%)")), names_in(parameters))
  end
  local source = files.write(folder .. "/agreement.cpp", table.concat(lines, "\n"))
  return shell.run({ "c++", "-std=c++17", "-fsyntax-only", "-Isrc/include", source }).stderr, #lines - 4
end

describe("kpl.f90", function()
  it("has the constants, the structs and the functions of kpl.h", function()
    local complaints, count = compare_with_header(files.read(module))
    assert.equal("", complaints)
    assert.is_true(count > 200)
  end)

  it("would be caught with a wrong constant, member or parameter", function()
    local text = files.read(module):gsub("KPL_ERROR_IO = 6", "KPL_ERROR_IO = 5")
      :gsub("team_size = 0, vector_length = 0", "vector_length = 0, team_size = 0")
      :gsub("c_int64_t%), value :: times", "c_int), value :: times")
    local complaints = compare_with_header(text)
    for _, name in ipairs { "KPL_ERROR_IO", "team_size", "kpl_graph_launch" } do assert.matches(name, complaints) end
  end)
end)

describe("a Fortran program", function()
  local folder = files.temporary()
  local function run(env, ...) return shell.run({ "./cases", ... }, { cwd = folder, env = env }) end

  setup(function()
    local sanitizers = support.sanitized and "-fsanitize=address,undefined" or "-fno-sanitize=all"
    shell.output(shell.run({ "gfortran", "-std=f2018", "-Wall", "-Wextra", "-Werror", "-ffree-line-length-120",
      sanitizers, module, files.root .. "/spec/fortran/cases.f90", "-o", "cases", "-L" .. files.build, "-lkpl",
      "-Wl,-rpath," .. files.build }, { cwd = folder }))
  end)

  it("runs kernels on its own arrays and sections, with their bounds", function()
    assert.equal(kpl.version .. "\n", shell.output(run {}))
    assert.view_equal({ 0, 5, 15, 30 }, kpl.io.load(folder .. "/sums.npy"))
  end)

  it("does the same on a GPU, through mirrors", function()
    shell.output(run { KPL_SPACE = "cuda", LD_LIBRARY_PATH = files.build .. "/sim/cuda" })
  end)

  it("stops with the words of an error for which it gave no stat", function()
    local result = run({}, "no_stat")
    assert.equal(1, result.status)
    assert.matches("^kpl: solver.f90:12: .*'oops'", result.stderr)
    assert.matches("^kpl: the engine has not been created", run({}, "no_engine").stderr)
  end)
end)
