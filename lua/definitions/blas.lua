---@meta kpl.blas
-- Products of matrices, for editors and help().

---@class kpl.blas
local blas = {}

---@class kpl.BlasOptions
---@field alpha? number|kpl.Scalar|table
---@field beta? number|kpl.Scalar|table

--- c = alpha a b + beta c, for each first index if c has rank 3. Returns c. A space may come first.
---
---     blas.gemm(c, a, b:transpose(), { beta = 1 })
---@param c kpl.View
---@param a kpl.View
---@param b kpl.View
---@param opts? kpl.BlasOptions alpha and beta, by default 1 and 0
---@return kpl.View
---@overload fun(space: kpl.Space, c: kpl.View, a: kpl.View, b: kpl.View, opts?: kpl.BlasOptions): kpl.View
function blas.gemm(c, a, b, opts) end

--- y = alpha a x + beta y. Returns y. A space may come first.
---
---     blas.gemv(y, a, x)
---@param y kpl.View
---@param a kpl.View
---@param x kpl.View
---@param opts? kpl.BlasOptions alpha and beta, by default 1 and 0
---@return kpl.View
---@overload fun(space: kpl.Space, y: kpl.View, a: kpl.View, x: kpl.View, opts?: kpl.BlasOptions): kpl.View
function blas.gemv(y, a, x, opts) end

return blas
