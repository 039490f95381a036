-- kpl on the rows that memory bandwidth limits: copies, the triad, sums and stencils.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local filled, wave = problem.filled, problem.wave
local shifted = ("wave(i + %d)"):format(problem.shift)

local function copy(size)
  local x, y = filled(kpl.view("x", "double", size.n)), kpl.view("y", "double", size.n)
  local seconds = timing.median(function() kpl.deep_copy(y, x) end)
  return seconds, problem.check_items(y, "wave(i)")
end

local function triad(size)
  local x, y = filled(kpl.view("x", "double", size.n)), filled(kpl.view("y", "double", size.n), shifted)
  local z = kpl.view("z", "double", size.n)
  local seconds = timing.median(function()
    kpl.parallel_for("triad", size.n, { a = 3, x = x, y = y, z = z }, [[ z(i) = x(i) + a * y(i); ]])
  end)
  return seconds, problem.check_items(z, "wave(i) + 3 * " .. shifted)
end

local function dot(size)
  local x, y = filled(kpl.view("x", "double", size.n)), filled(kpl.view("y", "double", size.n), shifted)
  local result
  local seconds = timing.median(function()
    result = kpl.parallel_reduce("dot", size.n, { x = x, y = y }, [[ acc += x(i) * y(i); ]])
  end)
  local expected = problem.periodic_sum(size.n, function(i) return wave(i) * wave(i + problem.shift) end)
  return seconds, problem.check_value(result, expected)
end

local function sum(size)
  local x = filled(kpl.view("x", "float", size.n))
  local result
  local seconds = timing.median(function()
    result = kpl.parallel_reduce("sum", size.n, { x = x }, [[ acc += x(i); ]], kpl.sum "float")
  end)
  return seconds, problem.check_value(result, problem.periodic_sum(size.n, wave))
end

local function mdrange_sum(size)
  local u = filled(kpl.view("u", "double", { size.cube, size.cube, size.cube }))
  local result
  local seconds = timing.median(function()
    result = kpl.parallel_reduce("mdrange sum", kpl.mdrange(u), { u = u }, [[ acc += u(i, j, k); ]])
  end)
  return seconds, problem.check_value(result, problem.periodic_sum(u:size(), wave))
end

--- Sweeps all but the outer layer of a cube of `side` cells, made with the view options `opts`.
local function stencil(side, opts)
  local shape = { side, side, side }
  local u, out = filled(kpl.view("u", "double", shape, opts)), kpl.view("out", "double", shape, opts)
  local first, past = u:bounds(0)
  local interior = kpl.mdrange({ first + 1, first + 1, first + 1 }, { past - 1, past - 1, past - 1 })
  local seconds = timing.median(function()
    kpl.parallel_for("stencil", interior, { u = u, out = out }, [[
      out(i, j, k) = 0.25 * u(i, j, k) + 0.125 * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                                  u(i, j, k - 1) + u(i, j, k + 1));
    ]])
  end)
  return seconds, problem.check_items(out, ("relaxed_wave(i, %d)"):format(side))
end

local function stencil_bytes(side) return 8 * (side ^ 3 + (side - 2) ^ 3) end

local function transpose(size)
  local shape = { math.sqrt(size.n), math.sqrt(size.n) }
  local x, y = filled(kpl.view("x", "double", shape)), kpl.view("y", "double", shape, { layout = "left" })
  local seconds = timing.median(function() kpl.deep_copy(y, x) end)
  -- A kernel brings the items back, since a second deep_copy could undo a mistake of the first.
  kpl.parallel_for("back", kpl.mdrange(x), { x = x, y = y }, [[ x(i, j) = y(i, j); ]])
  return seconds, problem.check_items(x, "wave(i)")
end

---@type Row[]
return {
  { name = "copy", run = copy, bytes = function(size) return 16 * size.n end },
  { name = "triad", run = triad, bytes = function(size) return 24 * size.n end },
  { name = "dot", run = dot, bytes = function(size) return 16 * size.n end },
  { name = "sum", run = sum, bytes = function(size) return 4 * size.n end },
  { name = "mdrange_sum", run = mdrange_sum, bytes = function(size) return 8 * size.cube ^ 3 end },
  {
    name = "stencil_right",
    run = function(size) return stencil(size.cube, { layout = "right" }) end,
    bytes = function(size) return stencil_bytes(size.cube) end,
  },
  {
    name = "stencil_left",
    run = function(size) return stencil(size.cube, { layout = "left" }) end,
    bytes = function(size) return stencil_bytes(size.cube) end,
  },
  {
    name = "stencil_ghost",
    run = function(size) return stencil(size.cube + 2, { begins = { -1, -1, -1 } }) end,
    bytes = function(size) return stencil_bytes(size.cube + 2) end,
  },
  { name = "transpose", run = transpose, bytes = function(size) return 16 * size.n end },
}
