rockspec_format = "3.0"
package = "kpl"
version = "dev-1"

-- `luarocks make` builds the clone that it runs in. docs/install.md shows how to give another git URL.
source = { url = "git+file:///usr/local/src/kpl" }

description = {
  summary = "Kokkos's programming model with no C++ build",
  detailed = "Parallel loops, reductions and scans for CPUs and GPUs, for Lua 5.4 and LuaJIT. Kernels are C strings.",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.1, < 5.5" }
external_dependencies = { XXHASH = { header = "xxhash.h" } }

build = {
  type = "cmake",
  variables = {
    CMAKE_BUILD_TYPE = "Release",
    CMAKE_INSTALL_PREFIX = "$(LIBDIR)",
    KPL_ROCK_HEADERS = "$(LUA_INCDIR)",
    XXHASH_INCLUDE_DIR = "$(XXHASH_INCDIR)",
  },
  copy_directories = { "bench", "docs", "examples" },
}
