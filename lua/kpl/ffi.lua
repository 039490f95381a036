-- kpl.h for LuaJIT's FFI: `local C = require "kpl.ffi"` has the header's functions and constants.
--
-- The declarations are the header's own text, less what only a C compiler needs, so the two cannot differ.

local private = ...
if not jit then private.raise "kpl.ffi needs LuaJIT" end
local ffi = require "ffi"

local header = private.embedded()["src/include/kpl.h"]:gsub("\n// %-%-%-%- For C and C%+%+ only.*", "")
ffi.cdef((header:gsub("\n#ifdef __cplusplus.-\n#endif", ""):gsub("\n#[^\n]*", ""):gsub("KPL_API ", "")))

return ffi.load(private.library_path())
