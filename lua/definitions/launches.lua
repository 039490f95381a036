---@meta _
-- Policies, launches, reducers, random numbers and graphs, for editors and help().

---@class kpl
local kpl = {}

---@class kpl.Reducer
---@class kpl.Library
---@class kpl.Scratch
---@alias kpl.Work number|kpl.Policy
---@alias kpl.Record table<string, any>
---@alias kpl.Arg kpl.View|number|boolean|kpl.Scalar|kpl.Pool|kpl.Scratch|kpl.Reducer|kpl.Container|kpl.Group
---@alias kpl.Group kpl.Record|number[]|kpl.View[]

--- Names for a body, and in the list part, tables to search for more. A name that the body uses must hold a kpl.Arg.
--- The others are not passed, and may hold anything.
---@alias kpl.Args table<string|integer, kpl.Arg|any>

---@class kpl.LibraryOptions
---@field use? (kpl.Library|kpl.Struct)[] The libraries and struct types that it needs
---@field define? table<string, number|boolean|kpl.Scalar> Constants, as macros. A whole number is an int

---@class kpl.Options
---@field use? kpl.Library[]
---@field math? "strict"|"contract"|"fast"
---@field checked? boolean|string Or "all", or some of "races,init,nan"
---@field into? kpl.View|table
---@field total? boolean

---@class kpl.RangeOptions
---@field space? kpl.Space|string
---@field step? number
---@field schedule? "static"|"dynamic"
---@field chunk? number

--- The indices i with lo <= i < hi. A plain number n stands for kpl.range(0, n).
--- kpl.range(list [, opts]) is over the items of a list.
---
---     kpl.parallel_for(kpl.range(1, 99), { x = x, y = y }, [[ y(i) = x(i + 1) - x(i - 1); ]])
---@param lo number
---@param hi number
---@param opts? kpl.RangeOptions space, step (which may be negative), schedule, chunk
---@return kpl.Policy
---@overload fun(list: kpl.List, opts?: kpl.RangeOptions): kpl.Policy
function kpl.range(lo, hi, opts) end

--- A box of indices i, j, k, l. kpl.mdrange(view [, opts]) is the box of a view.
---
---     kpl.parallel_for(kpl.mdrange(u), { u = u }, [[ u(i, j) = i + j; ]])
---@param lo number[]
---@param hi number[] one past the last
---@param opts? {space: kpl.Space|string?, names: string[]?, tile: number[]?} space, names (needed above rank 4), tile
---@return kpl.Policy
---@overload fun(view: kpl.View, opts?: table): kpl.Policy
function kpl.mdrange(lo, hi, opts) end

--- A league of teams. The body sees league_rank, league_size, team_rank and team_size.
---
---     kpl.parallel_for(kpl.team(64), { u = u }, [[ KPL_TEAM_FOR(j, 0, 64) u(league_rank, j) = 1; ]])
---@param league_size number
---@param team_size? number|kpl.Constant kpl.AUTO by default
---@param opts? {space: kpl.Space|string?, vector_length: number|kpl.Constant?} space, vector_length (or kpl.AUTO)
---@return kpl.Policy
function kpl.team(league_size, team_size, opts) end

--- A kernel argument: an uninitialised view that one team shares.
---
---     local args = { tile = kpl.scratch("float", { 32, 33 }) }
---@param type kpl.Type
---@param shape kpl.Shape
---@param level? 0|1 0, the default, is on the chip; 1 is large
---@return kpl.Scratch
function kpl.scratch(type, shape, level) end

--- A kernel argument: an uninitialised view for each member of a team.
---
---     local args = { stack = kpl.member_scratch("int", 16) }
---@param type kpl.Type
---@param shape kpl.Shape
---@param level? 0|1 0, the default, is on the chip; 1 is large
---@return kpl.Scratch
function kpl.member_scratch(type, shape, level) end

--- Helper C for the option `use`: functions, typedefs, macros and constant tables.
---
---     local opts = { use = { kpl.library [[ double square(double x) { return x * x; } ]] } }
---@param source string
---@param opts? kpl.LibraryOptions use (libraries and struct types), define (constants; a whole number is an int)
---@return kpl.Library
function kpl.library(source, opts) end

--- Runs a C body once for each index, in parallel.
---
---     kpl.parallel_for("axpy", x:size(), { a = 2, x = x, y = y }, [[ y(i) += a * x(i); ]])
---@param label? string by default the caller's file:line
---@param policy kpl.Work a count, kpl.range, kpl.mdrange or kpl.team
---@param args kpl.Args views, numbers (doubles), booleans, scalars, pools, containers and so on; tables to search
---@param body string
---@param opts? kpl.Options use, math ("strict", "contract" or "fast"), checked
---@overload fun(policy: kpl.Work, args: kpl.Args, body: string, opts?: kpl.Options)
function kpl.parallel_for(label, policy, args, body, opts) end

--- Folds each index's item into `acc`, in an order that gives the same bits on every space.
---
---     print(kpl.parallel_reduce("dot", x:size(), { x = x, y = y }, [[ acc += x(i) * y(i); ]]))
---@param label? string
---@param policy kpl.Work
---@param args kpl.Args
---@param body string
---@param reducer? kpl.Reducer|kpl.Options kpl.sum("double") by default
---@param opts? kpl.Options use, math, checked, into (a view that takes the result, with no wait)
---@return any
---@overload fun(policy: kpl.Work, args: kpl.Args, body: string, reducer?: kpl.Reducer|kpl.Options, opts?: table): any
function kpl.parallel_reduce(label, policy, args, body, reducer, opts) end

--- Prefix folds. The body may run several times for an index, and writes only when `final` is true.
---
---     kpl.parallel_scan(x:size(), { x = x, y = y }, [[ acc += x(i); if (final) y(i) = acc; ]])
---@param label? string
---@param policy kpl.Work
---@param args kpl.Args
---@param body string
---@param reducer? kpl.Reducer|kpl.Options kpl.sum("double") by default
---@param opts? kpl.Options use, math, checked, into, total (wait, and return the total)
---@return any
---@overload fun(policy: kpl.Work, args: kpl.Args, body: string, reducer?: kpl.Reducer|kpl.Options, opts?: table): any
function kpl.parallel_scan(label, policy, args, body, reducer, opts) end

--- A reducer to one value: sum, prod, min, max, or the bitwise band and bor.
---
---     local largest = kpl.parallel_reduce(x:size(), { x = x }, [[ acc = kpl_max(acc, x(i)); ]], kpl.max "double")
---@param type? kpl.Type
---@return kpl.Reducer
function kpl.sum(type) end
kpl.prod, kpl.min, kpl.max, kpl.band, kpl.bor = kpl.sum, kpl.sum, kpl.sum, kpl.sum, kpl.sum

--- A reducer to the true sum, rounded once. The body may only add to `acc`, with += or -=.
---
---     local dot = kpl.parallel_reduce(x:size(), { x = x, y = y }, [[ acc += x(i) * y(i); ]], kpl.exact_sum "double")
---@param type? kpl.Type "double", the default, or "float"
---@return kpl.Reducer
function kpl.exact_sum(type) end

--- A reducer to a boolean: land is whether all are true, and lor whether any is.
---
---     local positive = kpl.parallel_reduce(x:size(), { x = x }, [[ acc = acc && x(i) > 0; ]], kpl.land())
---@return kpl.Reducer
function kpl.land() end
kpl.lor = kpl.land

--- A reducer to {min =, max =}, which the body sees as acc.min and acc.max.
---
---     local extremes = kpl.minmax "double"
---@param type? kpl.Type
---@return kpl.Reducer
function kpl.minmax(type) end

--- A reducer to {val =, loc =}. A tie goes to the lowest loc, and with no items loc is -1.
---
---     local body, reducer = [[ if (x(i) < acc.val) { acc.val = x(i); acc.loc = i; } ]], kpl.minloc "double"
---@param type? kpl.Type
---@return kpl.Reducer
function kpl.minloc(type) end
kpl.maxloc = kpl.minloc

--- Several reducers in one pass. The body sees acc.name, and the result is a table.
---
---     local both = kpl.combine { energy = kpl.sum "double", fastest = kpl.max "double" }
---@param parts table<string, kpl.Reducer>
---@return kpl.Reducer
function kpl.combine(parts) end

--- One reducer many times. The body sees acc[b], and the result is a list.
---
---     local histogram = kpl.array(kpl.sum "int", 16)
---@param reducer kpl.Reducer
---@param count number
---@return kpl.Reducer
function kpl.array(reducer, count) end

--- A reducer of your own. A reduction's join must be associative and commutative, and a scan's only associative.
---
---     local xor = kpl.reducer { type = "uint32", init = "acc = 0;", join = "acc ^= other;" }
---@param parts {type: kpl.Type, init: string, join: string, use: kpl.Library[]?} type, init, join, use
---@return kpl.Reducer
function kpl.reducer(parts) end

--- Random numbers that are the same on every space. As a kernel argument it is the iteration's own generator.
---
---     kpl.parallel_for(x:size(), { x = x, rng = kpl.random_pool(42) }, [[ x(i) = kpl_rand_normal(rng); ]])
---@param seed number
---@param opts? {generator: "philox"|"xorshift64"|"xorshift1024"?} generator: "philox", "xorshift64" or "xorshift1024"
---@return kpl.Pool
function kpl.random_pool(seed, opts) end

--- Fills a view with uniform values in [lo, hi): by default [0, 1), or an integer type's whole range.
---
---     kpl.fill_random(x, kpl.random_pool(42), -1, 1)
---@param view kpl.View
---@param pool kpl.Pool
---@param lo? number
---@param hi? number
function kpl.fill_random(view, pool, lo, hi) end

---@class kpl.Pool
local pool = {}

--- A checkpoint for pool:restore.
---@return string
function pool:state() end

--- Goes back to a checkpoint.
---@param state string
function pool:restore(state) end

--- Records the launches and copies of a function without running them. Scalars and views are captured.
---
---     local twice = kpl.graph(function() kpl.deep_copy(y, x); kpl.deep_copy(z, x) end)
---     twice:launch(100)
---
--- kpl may fuse the launches, and run several replays in one pass over memory. No bit changes.
---@param record function
---@param options? kpl.GraphOptions
---@return kpl.Graph
function kpl.graph(record, options) end

---@class kpl.GraphOptions
---@field discard? kpl.View[] views that nobody reads after a replay, which kpl then need not store
---@field optimize? boolean at the first launch, or never. By default, once the replays have run long enough to repay it

---@class kpl.Graph
local graph = {}

--- Replays what was recorded.
---@param times? number 1 by default
function graph:launch(times) end

--- Says what was joined, and what stopped the rest.
---@return string
function graph:explain() end

---@class kpl.Policy
local policy = {}

--- The first index of a range or an mdrange in dimension `d`, and the one that it stops before.
---
---     local lo, hi = kpl.mdrange({ 0, 2 }, { 8, 6 }):bounds(1)
---@param d integer from 0
---@return integer lo
---@return integer hi
function policy:bounds(d) end
