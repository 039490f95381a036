---@meta _
-- Scatters, lists, hash maps and dual views, for editors and help().

---@class kpl
local kpl = {}

---@class kpl.Scatter
---@alias kpl.Container kpl.Scatter|kpl.List|kpl.HashMap

--- A kernel argument: a view that the body only adds to, from any number of items at once.
---
---     kpl.parallel_for(100, { s = kpl.scatter(x) }, [[ s(i % 4) += 1; ]])
---@param view kpl.View
---@param opts? {max: number?} a bound on the size of a term, which makes floating-point sums exact
---@return kpl.Scatter
function kpl.scatter(view, opts) end

--- An array that kernels append to, with kpl_push(q, x). They read it as q(i), below kpl_len(q).
---
---     local hits = kpl.list("hits", "int64", 1000)
---@param label? string
---@param type kpl.Type
---@param capacity number
---@param opts? {space: kpl.Space|string?} space
---@return kpl.List
---@overload fun(type: kpl.Type, capacity: number, opts?: table): kpl.List
function kpl.list(label, type, capacity, opts) end

---@class kpl.List
local list = {}

--- The number of items. It waits for the kernels that may push more.
---@return integer
function list:size() end

--- The most items that it can hold.
---@return integer
function list:capacity() end

--- The items so far, in the list's own memory.
---@return kpl.View
function list:view() end

--- Removes all the items.
function list:clear() end

--- Makes room for so many items in all, and keeps those that it has.
---@param capacity number
function list:reserve(capacity) end

--- A map from integers, for kpl_map_insert, kpl_map_find and kpl_map_erase in kernels.
---
---     local counts = kpl.hash_map("counts", "int64", "int32", 1000)
---@param label? string
---@param key kpl.Type an integer type
---@param value? kpl.Type nil makes a set
---@param capacity number
---@param opts? {space: kpl.Space|string?} space
---@return kpl.HashMap
---@overload fun(key: kpl.Type, value: kpl.Type?, capacity: number, opts?: table): kpl.HashMap
function kpl.hash_map(label, key, value, capacity, opts) end

---@class kpl.HashMap
local hash_map = {}

--- The number of keys. It waits for the kernels that may change that.
---@return integer
function hash_map:size() end

--- The most keys that it can hold.
---@return integer
function hash_map:capacity() end

--- A new view of the keys, sorted.
---@return kpl.View
function hash_map:keys() end

--- A new view of the values, in the order of their keys.
---@return kpl.View
function hash_map:values() end

--- Removes all the keys.
function hash_map:clear() end

--- Makes room for so many keys in all, and keeps those that it has.
---@param capacity number
function hash_map:reserve(capacity) end

--- A view, d.device, with its host mirror, d.host.
---
---     local d = kpl.dual_view("d", "double", 100)
---@param label? string
---@param type kpl.Type
---@param shape kpl.Shape
---@param opts? table as for kpl.view
---@return kpl.DualView
---@overload fun(type: kpl.Type, shape: kpl.Shape, opts?: table): kpl.DualView
function kpl.dual_view(label, type, shape, opts) end

---@class kpl.DualView
---@field host kpl.View
---@field device kpl.View
local dual_view = {}

--- Notes that this side has been written.
---@param side "host"|"device"
function dual_view:modify(side) end

--- Copies to this side, if the other is newer.
---@param side "host"|"device"
function dual_view:sync(side) end
