---@meta _
-- Tool events and tuning, for editors and help().

---@class kpl.tools
local tools = {}

---@alias kpl.Event {kind: string, [string]: any}
---@alias kpl.TuningInfo {type: "int64"|"double"|"string", category: string?, set: any[]?, range: number[]?}

--- Calls a function with each event, until the handle is closed.
---
---     local listener = kpl.tools.listen(function(event) print(event.kind, event.name) end, { "kernels" })
---@param callback fun(event: kpl.Event)
---@param categories? string[] kernels, fences, allocs, copies, regions, sections, marks, metadata, tuning, compiles
---@return kpl.Listener
function tools.listen(callback, categories) end

--- Runs a function, and returns the events that it raised.
---
---     local events = kpl.tools.record(function() kpl.view("double", 8) end, { "allocs" })
---@param work function
---@param categories? string[] as for kpl.tools.listen
---@return kpl.Event[]
function tools.record(work, categories) end

--- Runs a function inside a named region, which ends even if it raises.
---
---     kpl.tools.region("solve", function() kpl.fence() end)
---@param name string
---@param work function
---@return any ...
function tools.region(name, work) end

--- Opens a region, for kpl.tools.pop_region to close.
---
---     kpl.tools.push_region "solve"
---@param name string
function tools.push_region(name) end

--- Closes the innermost region.
---
---     kpl.tools.pop_region()
function tools.pop_region() end

--- A named stretch of time that need not nest, and can start and stop many times.
---
---     kpl.tools.section("output"):start()
---@param name string
---@return kpl.Section
function tools.section(name) end

--- Marks a moment.
---
---     kpl.tools.mark "converged"
---@param name string
function tools.mark(name) end

--- Tells tools a fact about the run.
---
---     kpl.tools.metadata("mesh", "fine")
---@param key string
---@param value string
function tools.metadata(key, value) end

--- The device id that a global fence reports for a space.
---
---     local root = kpl.tools.device_id_root(kpl.space())
---@param space kpl.Space|string
---@return integer
function tools.device_id_root(space) end

--- Takes a device id apart.
---
---     print(kpl.tools.identifier(kpl.space():device_id()).type)
---@param id integer
---@return {type: string, device: integer, instance: integer}
function tools.identifier(id) end

--- Declares, for a tuner, something that the program knows (an input) or that may vary (an output). Returns its id.
---
---     local tile = kpl.tools.declare_output_type("tile", { type = "int64", category = "ordinal", set = { 16, 64 } })
---@param name string
---@param info kpl.TuningInfo type, category, and set or range
---@return integer
function tools.declare_input_type(name, info) end
tools.declare_output_type = tools.declare_input_type

--- Opens a context in which to ask a tuner for values.
---
---     local answers = kpl.tools.begin_context():request { [tile] = 16 }
---@return kpl.Context
function tools.begin_context() end

---@class kpl.Listener
local listener = {}

--- Stops listening.
function listener:close() end

---@class kpl.Section
local section = {}

--- Starts the section.
function section:start() end

--- Stops the section.
function section:stop() end

--- Ends the section for good.
function section:destroy() end

---@class kpl.Context
local context = {}

--- Tells the tuner what is known.
---@param inputs table<integer, any> values by id
function context:set_inputs(inputs) end

--- Asks for values. With no tuner, the defaults come back.
---@param defaults table<integer, any> by id
---@return table<integer, any>
function context:request(defaults) end

--- Ends the context.
function context:close() end
