-- What `cmake --install` gives, once it has been moved elsewhere; and what the libraries export.
-- One space is enough.
local manual = require "spec.support.manual"
local support = require "spec.support"
local kpl = require "kpl"
local shell, files = support.shell, support.files

local function run(words, options) return shell.output(shell.run(words, options)) end

describe("the exported symbols", function()
  local function exported(path)
    local names = run { "env", "LC_ALL=C", "nm", "--dynamic", "--defined-only", "--format=just-symbols", path }
    return (names:gsub("__odr_asan[^\n]*\n", ""))
  end

  it("of the library are those of symbols.txt, from which none may ever go", function()
    assert.equal(files.read "spec/package/symbols.txt", exported(files.build .. "/libkpl.so"))
  end)

  it("of the library are the functions of kpl.h", function()
    local declared = {}
    for name in files.read("src/include/kpl.h"):gmatch "\nKPL_API [^(]-([%w_]+)%(" do declared[#declared + 1] = name end
    table.sort(declared)
    assert.equal(table.concat(declared, "\n") .. "\n", exported(files.build .. "/libkpl.so"))
  end)

  local entry_points = "luaopen_kpl\nluaopen_kpl_blas\nluaopen_kpl_busted\nluaopen_kpl_ffi\nluaopen_kpl_fft\n"
    .. "luaopen_kpl_mpi\n"

  it("of the module are its entry points", function()
    assert.equal(entry_points, exported(("%s/lua/%s/kpl.so"):format(files.build, jit and "5.1" or "5.4")))
  end)

  it("of the library for Lua's hosts are those, and the functions of kpl_lua.h", function()
    assert.equal("kpl_lua_engine\nkpl_lua_open\nkpl_lua_push_view\nkpl_lua_to_view\n" .. entry_points,
      exported(("%s/libkpl-%s.so"):format(files.build, jit and "luajit" or "lua5.4")))
  end)
end)

describe("an installed tree that has been moved", function()
  if support.sanitized then
    return it("works", function() pending "other programs cannot load a library that was built with the sanitizers" end)
  end
  local folder, prefix, lib, options
  local sum = [[
    local kpl = require "kpl"
    local x = kpl.view("x", "double", 4)
    kpl.parallel_for(4, { x = x }, "x(i) += 1;")
  ]]

  setup(function()
    folder = files.temporary()
    prefix = folder .. "/moved here"
    run { "cmake", "--install", files.build, "--prefix", folder .. "/first" }
    assert(os.rename(folder .. "/first", prefix))
    lib = prefix .. "/" .. files.read(files.build .. "/CMakeCache.txt"):match "\nCMAKE_INSTALL_LIBDIR:PATH=([^\n]*)"
    local cpath = ("%s/lua/%s/?.so;;"):format(lib, jit and "5.1" or "5.4")
    options = { cwd = folder, env = { LUA_CPATH = cpath, LUA_PATH = false, PKG_CONFIG_PATH = lib .. "/pkgconfig" } }
  end)

  it("runs its command with its own library", function()
    local command = prefix .. (jit and "/bin/kpl-luajit" or "/bin/kpl")
    local output = run({ command, "-e", sum .. "print(x[3] == 1, io.open('/proc/self/maps'):read '*a')" }, options)
    assert.matches("^true", output)
    assert.matches(lib .. "/libkpl.so." .. kpl.version, output, 1, true)
    assert.does_not.match(files.build .. "/libkpl", output, 1, true)
  end)

  it("gives the module to stock Lua, and the assertions to stock busted", function()
    local lua = jit and "luajit" or "lua5.4"
    assert.equal("true\n", run({ lua, "-e", sum .. "print(x[3] == 1)" }, options))
    files.write(folder .. "/own_spec.lua", ([[
      require "kpl.busted"
      it("adds", function() %s assert.view_equal(1, x) end)
    ]]):format(sum))
    assert.matches("1 success / 0 failures / 0 errors", run({ "busted", "--lua=" .. lua, "own_spec.lua" }, options))
  end)

  if jit then
    return it("tells a Lua 5.1 that has no FFI what kpl needs", function()
      local result = shell.run({ "luajit", "-e", "package.preload.ffi = nil; require 'kpl'" }, options)
      assert.matches("kpl needs Lua 5.4, or LuaJIT", result.stderr)
    end)
  end

  it("has a notice for each library that the tarball adds", function()
    if not files.exists "/usr/bin/dpkg-query" then return pending "only dpkg's notices are tested" end
    local extra = folder .. "/tarball"
    run { "cmake", "--install", files.build, "--component", "TGZ", "--prefix", extra }
    local names = files.list(extra .. lib:sub(#prefix + 1) .. "/kpl", "%.so%.%d+$")
    assert.is_true(#names > 0)
    names[#names + 1] = "xxhash.h"
    for _, name in ipairs(names) do
      assert.matches("[Cc]opyright", files.read(("%s/share/doc/kpl/notices/%s/copyright"):format(extra, name)) or name)
    end
  end)

  it("has a man page with every option, and definitions for editors", function()
    local page = files.read(prefix .. "/share/man/man1/kpl.1"):gsub("\\%-", "-")
    local help = shell.output(shell.kpl { "--help" })
    for _, pattern in ipairs { "%-%-%a[%a-]+", "K[%u_]+_%u+" } do
      for name in help:gmatch(pattern) do assert.matches(name, page, 1, true) end
    end
    assert.same(files.list "lua/definitions", files.list(prefix .. "/share/kpl/definitions"))
  end)

  it("has a manual that links only to files and headings that were installed", function()
    assert.same({}, manual.broken_links(prefix .. "/share/doc/kpl"))
  end)

  it("builds the C host through pkg-config, from a header that is C++ too", function()
    local example = shell.quote(prefix .. "/share/kpl/examples/embed/c_host.c")
    run({ "sh", "-c", 'eval "cc $0 $(pkg-config --cflags --libs kpl) -o by_hand"', example }, options)
    assert.matches("pi is 3.141592654", run({ "./by_hand" }, options))
    run { "c++", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-x", "c++", prefix .. "/include/kpl.h" }
  end)

  it("builds the Lua host through pkg-config, on LuaJIT too", function()
    local example = shell.quote(prefix .. "/share/kpl/examples/embed/lua_host.c")
    for _, packages in ipairs { "kpl-lua5.4 lua5.4", "kpl-luajit luajit" } do
      local known = shell.run({ "pkg-config", "--exists", packages }, options).status == 0
      if not known then return pending("pkg-config does not know " .. packages) end
      run({ "sh", "-c", 'eval "cc $0 $(pkg-config --cflags --libs $1) -o by_hand"', example, packages }, options)
      assert.matches("add up to 333833500", run({ "./by_hand" }, options))
    end
  end)

  describe("builds its hosts through CMake:", function()
    setup(function()
      local source = prefix .. "/share/kpl/examples/embed"
      run({ "cmake", "-S", source, "-B", "hosts", "-DCMAKE_PREFIX_PATH=" .. prefix }, options)
      run({ "cmake", "--build", "hosts" }, options)
    end)

    it("the one in C", function() assert.matches("pi is 3.141592654", run({ "hosts/c_host" }, options)) end)

    it("the one that trades views with a script, on a GPU too", function()
      assert.matches("add up to 333833500", run({ "hosts/lua_host" }, options))
      local simulated = { cwd = folder, env = { KPL_SPACE = "cuda", LD_LIBRARY_PATH = files.build .. "/sim/cuda" } }
      assert.matches("add up to 333833500 on cuda", run({ "hosts/lua_host" }, simulated))
    end)

    it("the one in Fortran", function()
      if shell.run({ "gfortran", "--version" }).status ~= 0 then return pending "there is no gfortran" end
      assert.matches("the peak is 0.908", run({ "hosts/fortran_host" }, options))
    end)
  end)

  it("runs the Python host", function()
    local python = shell.python()
    if not python then return pending "there is no Python with NumPy" end
    local probe = shell.run { python, "-c", "import ctypes; ctypes.CDLL('liblua5.4.so.0')" }
    if probe.status ~= 0 then return pending "there is no liblua5.4.so.0" end
    local example = prefix .. "/share/kpl/examples/embed/python_host.py"
    assert.equal("the rows add up to [6.0, 22.0, 38.0]\n", run({ python, example, lib }, options))
  end)
end)
