---@meta _
-- Views and memory, for editors and help().

---@class kpl
local kpl = {}

---@class kpl.ViewOptions
---@field space? kpl.Memory|kpl.Space|string
---@field layout? "right"|"left"|"native"
---@field strides? number[]
---@field begins? number[]
---@field init? boolean

--- A zero-filled array of rank 0 to 8, in the default space's memory. Indices start at 0.
---
---     local u = kpl.view("u", "double", { 64, 64 })
---     local ghosted = kpl.view("float", { 66, 66 }, { begins = { -1, -1 }, layout = "left" })
---@param label? string by default the caller's file:line
---@param type kpl.Type "double", "float", "half", "complex64", "complex128", "bool", "int8" to "uint64", a kpl.struct
---@param shape kpl.Shape a number or a list; {} is rank 0
---@param opts? kpl.ViewOptions space (or a memory kind), layout ("right", "left", "native"), strides, begins, init
---@return kpl.View
---@overload fun(type: kpl.Type, shape: kpl.Shape, opts?: kpl.ViewOptions): kpl.View
function kpl.view(label, type, shape, opts) end

--- A view with Fortran's bounds, where the last index is included. kpl.offset_view(view, begins) renumbers a view.
---
---     local u = kpl.offset_view("u", "double", { { -1, 64 }, { -1, 64 } })
---@param label? string
---@param type kpl.Type
---@param bounds number[][] {first, last} for each dimension
---@param opts? kpl.ViewOptions as for kpl.view
---@return kpl.View
---@overload fun(type: kpl.Type, bounds: number[][], opts?: kpl.ViewOptions): kpl.View
---@overload fun(view: kpl.View, begins: kpl.Shape): kpl.View
function kpl.offset_view(label, type, bounds, opts) end

--- A view with the values of nested lists.
---
---     local m = kpl.from_table("int", { { 1, 2 }, { 3, 4 } })
---@param label? string
---@param type kpl.Type
---@param nested any
---@param opts? kpl.ViewOptions as for kpl.view
---@return kpl.View
---@overload fun(type: kpl.Type, nested: any, opts?: kpl.ViewOptions): kpl.View
function kpl.from_table(label, type, nested, opts) end

--- Copies a view of the same type and extents, between any layouts and memories; stores an expression; or fills with
--- one value.
---
---     kpl.deep_copy(u, 1.5)
---     kpl.deep_copy(u, 2 * u + u:transpose())
---@param space? kpl.Space queues the copy there
---@param to kpl.View
---@param from any a view, an expression or a value
---@overload fun(to: kpl.View, from: any)
function kpl.deep_copy(space, to, from) end

--- A new host view with the same bounds. It copies nothing.
---
---     kpl.deep_copy(kpl.create_mirror(u), u)
---@param view kpl.View
---@return kpl.View
function kpl.create_mirror(view) end

--- Another handle to the view if it is on the host, and otherwise a new mirror. It copies nothing.
---
---     local on_host = kpl.create_mirror_view(u)
---@param view kpl.View
---@return kpl.View
function kpl.create_mirror_view(view) end

--- The view itself if it is in that memory, and otherwise a copy there.
---
---     local on_host = kpl.create_mirror_view_and_copy(u)
---@param view kpl.View
---@param memory? kpl.Memory|kpl.Space|string "host" by default
---@return kpl.View
function kpl.create_mirror_view_and_copy(view, memory) end

--- A new view that keeps the elements which both shapes have.
---
---     x = kpl.resize(x, 2 * x:size())
---@param view kpl.View
---@param shape kpl.Shape
---@return kpl.View
function kpl.resize(view, shape) end

--- Raw memory, not initialised, which lasts until kpl.free.
---
---     local x = kpl.wrap(kpl.malloc("buffer", 800), "double", 100, { space = "device" })
---@param label string
---@param bytes number
---@param memory? kpl.Memory|kpl.Space|string "device" by default
---@return lightuserdata
function kpl.malloc(label, bytes, memory) end

--- Frees what kpl.malloc gave.
---
---     kpl.free(kpl.malloc("buffer", 800))
---@param pointer lightuserdata
function kpl.free(pointer) end

--- A view over memory that stays its owner's. On LuaJIT it also takes cdata, which it keeps alive.
---
---     local x = kpl.wrap(pointer, "double", 100, { space = "host" })
---@param pointer any a light userdata, or cdata
---@param type kpl.Type
---@param shape kpl.Shape
---@param opts kpl.ViewOptions space is required
---@return kpl.View
---@overload fun(label: string?, pointer: any, type: kpl.Type, shape: kpl.Shape, opts: kpl.ViewOptions): kpl.View
function kpl.wrap(pointer, type, shape, opts) end

--- A view over another library's array. It takes over the tensor, and calls its deleter when done; not if it raises.
---
---     local same = kpl.from_dlpack(u:to_dlpack())
---@param tensor any a pointer to a DLManagedTensor
---@param opts? {version: integer?} with version 1 it is a DLManagedTensorVersioned, which may give a read-only view
---@return kpl.View
function kpl.from_dlpack(tensor, opts) end

---@class kpl.View: kpl.Array
---@operator add(any): kpl.Expression
---@operator sub(any): kpl.Expression
---@operator mul(any): kpl.Expression
---@operator div(any): kpl.Expression
---@operator pow(any): kpl.Expression
---@operator unm: kpl.Expression
---@operator len: integer
---@field [integer] any
local view = {}

--- The name in errors and profiles.
---@return string
function view:label() end

--- The elements' type: a name such as "int32", or a struct.
---@return kpl.Type
function view:type() end

--- The number of dimensions.
---@return integer
function view:rank() end

--- The number of elements.
---@return integer
function view:size() end

--- The list of extents.
---@return integer[]
function view:shape() end

--- The number of indices in a dimension.
---@param dimension integer from 0
---@return integer
function view:extent(dimension) end

--- How many elements apart the neighbours in a dimension are.
---@param dimension integer from 0
---@return integer
function view:stride(dimension) end

--- The first index of a dimension, and one past the last.
---
---     local all = kpl.range(x:bounds(0))
---@param dimension integer from 0
---@return integer, integer
function view:bounds(dimension) end

--- "right" (C order), "left" (Fortran order) or "stride".
---@return string
function view:layout() end

--- Where the elements physically are: "host", "device", "pinned" or "managed".
---@return kpl.Memory
function view:memory() end

--- Whether the elements have no gaps between them.
---@return boolean
function view:is_contiguous() end

--- The address of the first element. It does not wait for queued work.
---@return lightuserdata
function view:data() end

--- On LuaJIT, a typed pointer to the first element, unchecked and valid while the view lives. It waits for queued work.
---
---     x:cdata()[0] = 1
---@return any
function view:cdata() end

--- One element, checked. At rank 1, v[i] does the same. On a GPU each call is a transfer.
---
---     print(u:get(2, 3))
---@param ... number
---@return any
function view:get(...) end

--- Stores the last argument at the indices before it. At rank 1, v[i] = x does the same.
---
---     u:set(2, 3, 0.5)
---@param ... any
function view:set(...) end

--- Stores one value in every element, and returns the view.
---
---     local ones = kpl.view("double", 10):fill(1)
---@param value any
---@return kpl.View
function view:fill(value) end

--- The values, as nested lists.
---@return any
function view:to_table() end

--- Waits for queued work, and gives a DLManagedTensor that keeps the memory until its deleter or kpl.finalize runs.
---@param opts? {version: integer?} with version 1 it is a DLManagedTensorVersioned
---@return lightuserdata
function view:to_dlpack(opts) end

--- Part of the same memory. An index drops its dimension, {lo, hi [, step]} restarts it at 0, and kpl.ALL keeps it.
---
---     local even_columns = u:sub(kpl.ALL, { 0, 64, 2 })
---     local upside_down = u:sub({ 63, -1, -1 }, kpl.ALL)
---@param ... number|number[]|kpl.Constant
---@return kpl.View
function view:sub(...) end

--- One field of each struct, or "re" or "im" of each complex number, in the same memory. An array adds a dimension.
---
---     local real_parts = kpl.view("complex128", 8):field "re"
---@param name string or a path, such as "velocity.x"
---@return kpl.View
function view:field(name) end

--- The same contiguous elements in another shape.
---
---     local flat = u:reshape(u:size())
---@param shape kpl.Shape
---@return kpl.View
function view:reshape(shape) end

--- The same memory with its dimensions in another order.
---
---     local swapped = u:transpose { 1, 0 }
---@param order? integer[] reversed by default
---@return kpl.View
function view:transpose(order) end

--- The same memory with every index starting at 0.
---@return kpl.View
function view:zero_based() end

--- Drops this handle now, without waiting for the collector. Other views of the memory keep it alive.
function view:free() end
