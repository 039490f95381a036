-- Our Lua runs on both 5.4 and LuaJIT, and tests for what only one of them has.
std = "lua54+luajit"
max_line_length = 120
include_files = { "**/*.lua", ".busted", ".luacheckrc" }
exclude_files = { "build/", "build-*/", "spec/released/[0-9]*/" }

files["spec"] = { std = "+busted" }
-- Definitions declare functions and never run.
files["lua/definitions"] = { ignore = { "21[12]", "241" } }
