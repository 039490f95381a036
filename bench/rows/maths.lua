-- kpl's own maths functions, against each peer's library.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local body = [[
  const real years = t(i), spread = volatility * sqrt(years), paid = k(i) * exp(-interest * years);
  const real d1 = (log(s(i) / k(i)) + (interest + volatility * volatility / 2) * years) / spread, d2 = d1 - spread;
  const real price = (s(i) * erfc(d1 * (real)-M_SQRT1_2) - paid * erfc(d2 * (real)-M_SQRT1_2)) / 2;
  call(i) = price;
  put(i) = price - s(i) + paid;
]]

---@return Row
local function black_scholes(name, type, bytes)
  local function run(size)
    local formulas, n = problem.formulas "maths", size.items
    local args = {
      s = formulas:filled(kpl.view("spot", type, n), "spot_price(i)"),
      k = formulas:filled(kpl.view("strike", type, n), "strike_price(i)"),
      t = formulas:filled(kpl.view("years", type, n), "years_left(i)"),
      call = kpl.view("call", type, n),
      put = kpl.view("put", type, n),
      interest = kpl.cast(type, 0.03125),
      volatility = kpl.cast(type, 0.3125),
    }
    local options = { use = { kpl.library(("typedef %s real;"):format(type)) } }
    local seconds = timing.median(function() kpl.parallel_for(name, n, args, body, options) end)
    local is_wrong = "!is_fair(call(i), i, 1, sizeof call(i) == 4) || !is_fair(put(i), i, -1, sizeof put(i) == 4)"
    problem.check_value(formulas:total(n, args, is_wrong), 0)
    return seconds, formulas:total(n, args, "(double)call(i) + put(i)")
  end
  return { name = name, run = run, bytes = function(size) return 5 * bytes * size.items end, tolerance = 1e-6 }
end

---@type Row[]
return { black_scholes("black_scholes_f64", "double", 8), black_scholes("black_scholes_f32", "float", 4) }
