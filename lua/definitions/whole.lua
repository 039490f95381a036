---@meta _
-- Whole views, for editors and help().

---@class kpl
local kpl = {}

--- An expression, from C over one element of each name. Its type is the one that C gives it; a comparison gives "bool".
---
---     local damped = kpl.expr("x > 0 ? exp(-a * x) : 0", { x = x, a = 2 })
---@param text string
---@param names? table<string, any> views, expressions and numbers, whose shapes broadcast
---@return kpl.Expression
function kpl.expr(text, names) end

--- A new view of lo, lo + step, ... that stops before hi: "int64" if all three are whole, and otherwise "double".
---
---     local evens = kpl.arange(0, 10, 2)
---@param lo number
---@param hi? number with one argument, that is hi, and lo is 0
---@param step? number 1 by default
---@return kpl.View
function kpl.arange(lo, hi, step) end

--- A new view of n doubles, evenly spaced from lo to hi. Both ends are included.
---
---     local x = kpl.linspace(0, 1, 101)
---@param lo number
---@param hi number
---@param n number
---@return kpl.View
function kpl.linspace(lo, hi, n) end

--- Draws on standard output: a line at rank 1, and a heat map at rank 2.
---
---     kpl.plot(kpl.expr("sin(x)", { x = kpl.linspace(0, 10, 200) }))
---@param values kpl.Array a view or an expression
---@param opts? {min: number?, max: number?, width: integer?, height: integer?} min and max; width and height
function kpl.plot(values, opts) end

--- The median seconds of a call, with the kernels that it queues. It calls the function once to warm up, and then at
--- least 3 times, for about 0.2 s.
---
---     print(kpl.timeit(function() return (x * x):sum() end))
---@param fn function
---@return number
function kpl.timeit(fn) end

---@class kpl.Array
local array = {}

--- A new view of the values. That of a view keeps its first indices, and its kind of memory.
---
---     local r = (b - 2 * x):eval()
---@return kpl.View
function array:eval() end

--- A new view of the same values, first indices and kind of memory.
---@return kpl.View
function array:clone() end

--- A new view of the values in another type. An integer drops the fraction, and stops at its limits.
---
---     local narrow = x:astype "float"
---@param type string
---@return kpl.View
function array:astype(type) end

--- The sum of all the elements; or, along a dimension, a view of sums. Integers and booleans add in 64 bits.
---
---     print((x * x):sum(), m:sum(0))
---@param dimension? integer from 0, or back from -1
---@return any
function array:sum(dimension) end

--- The mean of all the elements; or, along a dimension, a view of means.
---@param dimension? integer from 0, or back from -1
---@return any
function array:mean(dimension) end

--- The least element; or, along a dimension, a view of those. It is NaN if any element is.
---@param dimension? integer from 0, or back from -1
---@return any
function array:min(dimension) end

--- The greatest element; or, along a dimension, a view of those. It is NaN if any element is.
---@param dimension? integer from 0, or back from -1
---@return any
function array:max(dimension) end

--- Whether any element is not zero; or, along a dimension, a view of such answers.
---
---     assert(not kpl.expr("isnan(x)", { x = x }):any())
---@param dimension? integer from 0, or back from -1
---@return any
function array:any(dimension) end

--- Whether no element is zero; or, along a dimension, a view of such answers.
---@param dimension? integer from 0, or back from -1
---@return any
function array:all(dimension) end

--- At rank 1, goes through each index and the value that it had when the loop began.
---
---     for i, value in x:items() do print(i, value) end
---@return fun(): integer, any
function array:items() end

---@class kpl.Expression: kpl.Array
---@operator add(any): kpl.Expression
---@operator sub(any): kpl.Expression
---@operator mul(any): kpl.Expression
---@operator div(any): kpl.Expression
---@operator pow(any): kpl.Expression
---@operator unm: kpl.Expression
---@operator len: integer
local expression = {}

--- The name of its values' type.
---@return string
function expression:type() end

--- The number of dimensions.
---@return integer
function expression:rank() end

--- The number of values.
---@return integer
function expression:size() end

--- The list of extents.
---@return integer[]
function expression:shape() end
