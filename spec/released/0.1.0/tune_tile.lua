-- A listener of a few lines finds the best tile for a transpose. The program only says what may vary, so the same
-- requests can go to a Kokkos Tools tuner instead.
--
--   kpl examples/tune_tile.lua [SIDE]

local kpl = require "kpl"
local tools = kpl.tools

-- The tuner: tries each candidate three times, and from then on answers with the fastest.
local trials, fastest, best, trying, started = 0, math.huge, nil, nil, nil
tools.listen(function(event)
  if event.kind == "request_values" then
    local output = event.outputs[1]
    trying = output.info.set[math.floor(trials / 3) + 1] or best
    output.value, trials, started = trying, trials + 1, kpl.time()
  elseif event.kind == "end_context" and kpl.time() - started < fastest then
    fastest, best = kpl.time() - started, trying
  end
end, { "tuning" })

-- The program.
local side = assert(tonumber(arg[1] or 2048), "SIDE must be a number")
local a, b = kpl.view("a", "double", { side, side }), kpl.view("b", "double", { side, side })
kpl.parallel_for("number", kpl.mdrange(a), { a = a }, [[ a(i, j) = i * kpl_extent(a, 1) + j; ]])

local size = tools.declare_input_type("side", { type = "int64", category = "ratio" })
local tile = tools.declare_output_type("tile", { type = "int64", category = "ordinal", set = { 2, 4, 8, 16, 32 } })

local function transpose()
  local context = tools.begin_context()
  context:set_inputs { [size] = side }
  local edge = context:request({ [tile] = 16 })[tile]
  local start = kpl.time()
  kpl.parallel_for("transpose", kpl.mdrange(a, { tile = { edge, edge } }), { a = a, b = b }, [[ b(i, j) = a(j, i); ]])
  kpl.fence()
  context:close()
  return edge, kpl.time() - start
end

local least = {}
for _ = 1, 20 do
  local edge, seconds = transpose()
  least[edge] = math.min(least[edge] or math.huge, seconds)
end
for _, edge in ipairs { 2, 4, 8, 16, 32 } do print(("%2d x %-2d %8.3f ms"):format(edge, edge, 1e3 * least[edge])) end
print(("best tile: %d x %d"):format(best, best))

local wrong = kpl.parallel_reduce("check", kpl.mdrange(b), { b = b }, [[ acc += b(i, j) != j * kpl_extent(b, 0) + i; ]])
assert(wrong == 0, "the transpose is wrong")
