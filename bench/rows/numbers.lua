-- kpl on complex numbers.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local function complex_madd(size)
  local formulas, n = problem.formulas "numbers", size.items
  local function complex_waves(label, offset)
    local item = ("kpl_complex((double)wave(2 * i + %d), (double)wave(2 * i + %d))"):format(offset, offset + 1)
    return formulas:filled(kpl.view(label, "complex128", n), item)
  end
  local x, y, z = complex_waves("x", 0), complex_waves("y", problem.shift), kpl.view("z", "complex128", n)
  local seconds = timing.median(function()
    kpl.parallel_for("complex", n, { a = kpl.complex(2, 3), x = x, y = y, z = z }, [[ z(i) = a * x(i) + y(i); ]])
  end)
  formulas:check_close(z:field "im", "multiplied_and_added(i, 1)")
  return seconds, formulas:check_close(z:field "re", "multiplied_and_added(i, 0)")
end

---@type Row[]
return {
  { name = "complex_madd", run = complex_madd, bytes = function(size) return 48 * size.items end },
}
