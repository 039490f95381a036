-- kpl on a whole application: the conjugate gradients of examples/cg.lua.

local kpl = require "kpl"
local example = require "examples.cg"
local problem = require "lib.problem"
local timing = require "lib.timing"

local iterations = 100

local function side_of(size) return size.cube / 4 end

local function cg(size)
  local side = side_of(size)
  local b = problem.filled(kpl.view("b", "double", side ^ 3))
  local solver = example.solver(example.poisson(side), b)
  local seconds = timing.median(function()
    solver.restart()
    solver.graph:launch(iterations / 2)
  end)
  assert(solver.rr:get() < problem.total(b:size(), { b = b }, "b(i) * b(i)") / 100, "the residual has not fallen")
  return seconds / iterations, problem.total(b:size(), { b = b, x = solver.x }, "b(i) * x(i)")
end

---@type Row[]
return {
  -- A row of the matrix has 7 values, 7 columns and a start. The three kernels make 10 passes over a vector.
  { name = "cg", run = cg, bytes = function(size) return (88 + 80) * side_of(size) ^ 3 end, tolerance = 1e-8 },
}
