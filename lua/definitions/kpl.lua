---@meta kpl
-- What editors and the REPL's help() know of kpl: spaces, types and settings. An indented line is an example.

---@class kpl
---@field version string
---@field ALL kpl.Constant In view:sub, a whole dimension
---@field AUTO kpl.Constant In kpl.team, the team size that is fast on the space
---@field tools kpl.tools
---@field algo kpl.algo
local kpl = {}

---@class kpl.Constant
---@class kpl.Struct
---@class kpl.Scalar
---@alias kpl.Type string|kpl.Struct
---@alias kpl.Memory "host"|"device"|"pinned"|"managed"
---@alias kpl.Shape number|number[]

--- Changes settings, which are the command's options. `false` restores a default. The keys are space, threads, checked,
--- digests, explain, profile, tools, also_compile, dump_source, cache_dir, memory_limit and cc.
---
---     kpl.configure { space = "serial", checked = "races,init" }
---@param opts table the settings to change
function kpl.configure(opts) end

--- Waits for all work and releases everything. Older objects then raise, and the next call starts afresh.
---
---     kpl.finalize()
function kpl.finalize() end

--- Seconds on a monotonic clock. Fence first to time work on a GPU.
---
---     local start = kpl.time()
---@return number
function kpl.time() end

--- The default instance of a space, or of the default space.
---
---     print(kpl.space("openmp"):concurrency())
---@param name? string "serial", "openmp", "cuda", "hip", or one device, as in "cuda:1"
---@return kpl.Space
function kpl.space(name) end

--- The names of the spaces that work on this machine.
---
---     for _, name in ipairs(kpl.spaces()) do print(name) end
---@return string[]
function kpl.spaces() end

--- Waits for the work on every instance.
---
---     kpl.fence()
---@param label? string
function kpl.fence(label) end

---@class kpl.Space
local space = {}

--- Such as "openmp" or "cuda:1".
---@return string
function space:name() end

--- Whether kernels run on a GPU.
---@return boolean
function space:is_gpu() end

--- How many threads run at once.
---@return integer
function space:concurrency() end

--- The id that tool events give this instance.
---@return integer
function space:device_id() end

--- 1 for a default instance.
---@return integer
function space:instance_id() end

--- A GPU instance's stream, for other libraries; nil on a CPU.
---@return lightuserdata?
function space:stream() end

--- An independent queue on the same device.
---
---     local side = kpl.range(0, 100, { space = kpl.space():new_instance() })
---@param opts? {stream: lightuserdata?} a stream that stays its owner's
---@return kpl.Space
function space:new_instance(opts) end

--- Waits for the work on this instance.
---@param label? string
function space:fence(label) end

--- A struct type for views, scalars and reducers. Lua sees its values as tables.
---
---     local particle = kpl.struct("particle", "double pos[3], mass; int32_t id;")
---@param name string as kernels know it
---@param fields string as in C
---@param opts? {copy: string?} a body over `self` and `other`, for the uninitialized_* algorithms
---@return kpl.Struct
function kpl.struct(name, fields, opts) end

--- A kernel argument of the given type. A plain number is always a double.
---
---     local origin = kpl.cast(kpl.struct("point", "float x, y;"), { x = 0, y = 0 })
---@param type kpl.Type
---@param value any
---@return kpl.Scalar
function kpl.cast(type, value) end

--- A kernel argument that is fixed at compile time, so each new value compiles a new kernel.
---
---     local args = { width = kpl.const(kpl.int32(4)) }
---@param value number|boolean|kpl.Scalar
---@return kpl.Scalar
function kpl.const(value) end

--- A kernel argument of this type. A plain number is always a double.
---
---     local args = { stride = kpl.int64(3), scale = kpl.float(0.5) }
---@param value number
---@return kpl.Scalar
function kpl.int64(value) end
kpl.int8, kpl.int16, kpl.int32, kpl.float, kpl.double = kpl.int64, kpl.int64, kpl.int64, kpl.int64, kpl.int64
kpl.uint8, kpl.uint16, kpl.uint32, kpl.uint64 = kpl.int64, kpl.int64, kpl.int64, kpl.int64
kpl.half = kpl.int64

--- A kernel argument of type complex128.
---
---     local args = { turn = kpl.complex(0, 1) }
---@param re number
---@param im? number 0 by default
---@return kpl.Scalar
function kpl.complex(re, im) end

--- A kernel argument of this complex type.
---
---     local args = { turn = kpl.complex64 { re = 0, im = 1 } }
---@param value number|{re: number, im: number}|kpl.Scalar
---@return kpl.Scalar
function kpl.complex64(value) end
kpl.complex128 = kpl.complex64

--- A kernel argument of type bool, as a plain boolean is too.
---
---     local args = { periodic = kpl.bool(true) }
---@param value boolean
---@return kpl.Scalar
function kpl.bool(value) end

--- A progress bar on standard error. It draws only on a terminal.
---
---     local bar = kpl.progress(100, "steps")
---     for _ = 1, 100 do bar:step() end
---     bar:close()
---@param total number
---@param label? string
---@return kpl.Progress
function kpl.progress(total, label) end

---@class kpl.Progress
local progress = {}

--- Counts steps as done.
---@param count? number 1 by default
function progress:step(count) end

--- Draws the bar a last time, and ends its line.
function progress:close() end

return kpl
