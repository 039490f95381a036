-- Reductions along one dimension: picks a body of along_bodies.lua, and launches it.
--
-- One launch reduces every chunk of every line, so even a few lines give a GPU many items. Its results are shorter
-- lines, which the next launch takes, until one chunk is left.

local private = ...
local kpl = private.kpl
local kernels, tree = private.import "whole/kernel", private.import "whole/tree"
local bodies = private.import "whole/along_bodies"
local CHUNK, LANES = bodies.CHUNK, bodies.LANES

local FEWEST_ABREAST = 8 -- lines that must lie side by side in memory, for them to be read together
local GPU_TEAM_CHUNKS = 16
local GPU_REGISTERS = "#define KPL_MIN_BLOCKS 3" -- leaves a thread enough for 16 loads and 16 lanes
local CACHE_LINE, CPU_AHEAD_BYTES = 64, 2048
local CPU_NARROWEST = 64 -- lines in a block, which one item takes together

local function divide_up(a, b) return math.floor((a + b - 1) / b) end

--- The C that cuts `item_` into an index for each loop, of which there are `radices`; and finds its chunk.
local function locate(kernel, radices)
  local lines = { "uint64_t rest_ = item_;" }
  for loop = #radices, 2, -1 do
    local index = kernel.index(loop)
    kernel.args["radix" .. index] = kpl.uint64(radices[loop])
    lines[#lines + 1] = ("const int64_t %s = rest_ %% radix%s; rest_ /= radix%s;"):format(index, index, index)
  end
  kernel.args.length_ = kpl.int64(kernel.extents[kernel.apart])
  lines[#lines + 1] = ("const int64_t %s = rest_, first_ = %s * 256, end_ = kpl_min(first_ + 256, length_);"):format(
    kernel.index(1), kernel.index(kernel.apart))
  return table.concat(lines, "\n")
end

-- Each of these returns a body, its policy, and the shape that the body gives its results.

local function plan_short_lines(kernel, space, words)
  local extents, names = {}, {}
  for loop, extent in ipairs(kernel.extents) do
    if loop ~= kernel.apart then extents[#extents + 1], names[#names + 1] = extent, kernel.index(loop) end
  end
  words.indices = table.concat(names, ", ")
  return bodies.SHORT_LINES[kernel.extents[kernel.apart]], kernel.policy(space, extents, names), extents
end

local function plan_blocks(kernel, space, words, radices, element_bytes)
  local last, results = #radices, tree.size(radices)
  local abreast, widest = radices[last], math.floor(bodies.BLOCK_BYTES / element_bytes)
  local blocks_wanted = divide_up(4 * space:concurrency(), results / abreast)
  local blocks = math.max(divide_up(abreast, widest), math.min(blocks_wanted, divide_up(abreast, CPU_NARROWEST)))
  local width = divide_up(divide_up(abreast, blocks), 16) * 16
  radices[last] = divide_up(abreast, width)
  kernel.args.width_, kernel.args.abreast_ = kpl.int64(width), kpl.int64(abreast)
  words.block, words.locate = kernel.index(last), locate(kernel, radices)
  return bodies.BLOCKS_OF_CHUNKS, kernel.policy(space, { tree.size(radices) }, { "item_" }), results
end

--- Fetches the views early, as a flat reduction does. Where a few lines are interleaved, each fetches its own share of
--- the memory ahead. The pragma keeps the loop over lanes rolled, which vectorises best.
local function hints_for_cpu(kernel, abreast)
  local share = abreast > 1 and (" + 15 * " .. kernel.index(#kernel.extents)) or ""
  local lines = { ("{ const int64_t %s = at_;"):format(kernel.index(kernel.apart)) }
  kernel.args.abreast_ = kpl.int64(abreast)
  for _, leaf in ipairs(kernel.leaves) do
    local size = leaf.type and leaf.type.size or CACHE_LINE -- a guess, for a struct
    for n = 0, LANES - 1, CACHE_LINE / size do
      lines[#lines + 1] = ("__builtin_prefetch(&%s + %d * abreast_%s + %d, 0, 2);"):format(kernel:element(leaf),
        math.max(CPU_AHEAD_BYTES / size, CHUNK), share, n)
    end
  end
  return table.concat(lines, "\n") .. " }\n#pragma GCC unroll 1"
end

local function plan(kernel, space, words, chunks, rule)
  if bodies.SHORT_LINES[kernel.extents[kernel.apart]] then return plan_short_lines(kernel, space, words) end
  local radices, abreast = {}, 1
  for loop, extent in ipairs(kernel.extents) do
    radices[loop] = loop == kernel.apart and chunks or extent
    if loop > kernel.apart then abreast = abreast * extent end
  end
  local is_gpu, are_abreast, results = space:is_gpu(), abreast >= FEWEST_ABREAST, tree.size(radices)
  if are_abreast and not is_gpu then return plan_blocks(kernel, space, words, radices, rule.total.size) end
  words.locate = locate(kernel, radices)
  if is_gpu and not are_abreast then
    local league = divide_up(results, GPU_TEAM_CHUNKS)
    return bodies.SHARED_CHUNKS, kpl.team(league, GPU_TEAM_CHUNKS, { vector_length = LANES, space = space }), results
  end
  -- Checked mode cannot follow a prefetch's pointer, and would give up some of its checks.
  words.hints = (is_gpu or private.is_checked()) and "" or hints_for_cpu(kernel, abreast)
  if is_gpu then kernel:use(GPU_REGISTERS) end
  return bodies.WHOLE_CHUNKS, kernel.policy(space, { results }, { "item_" }), results
end

--- The shape and the order of dimensions of one launch's results. The last launch drops the dimension.
local function layout_of_results(kernel, d, chunks)
  local shape, order = {}, {}
  for n, extent in ipairs(kernel.shape) do
    if n ~= d or chunks > 1 then shape[#shape + 1] = n == d and chunks or extent end
  end
  for _, n in ipairs(kernel.order) do
    if n ~= d or chunks > 1 then order[#order + 1] = n > d and chunks == 1 and n - 1 or n end
  end
  return shape, order
end

--- One launch. Returns its results, and whether they are the last.
local function reduce_chunks(caller, root, d, rule, divisor)
  local kernel = kernels.new(root.shape, root)
  local space, chunks = kernel:space(caller), math.max(divide_up(root.shape[d], CHUNK), 1)
  local is_last = chunks == 1
  kernel:nest(kernel:memory_order(), d)
  local shape, order = layout_of_results(kernel, d, chunks)
  local results = kernels.allocate(space, (is_last and rule.result or rule.total).name, shape, order)
  if tree.size(shape) == 0 then return results, is_last end

  local words = { type = rule.total.c, identity = rule.identity, k = kernel.index(kernel.apart) }
  words.statements, words.term = kernel:code(root)
  words.finish = is_last and rule.divides and " / divisor_" or ""
  local template, policy, extents = plan(kernel, space, words, chunks, rule)
  kernel.args.divisor_ = divisor
  kernel:pass_in_order("out_", results, order, extents)
  kernel:launch(policy, bodies.write(template, rule, words))
  return results, is_last
end

---@param d integer numbered from 1
---@param rule Rule
return function(caller, root, d, rule)
  local results, is_last = reduce_chunks(caller, root, d, rule, root.shape[d])
  while not is_last do
    local partials = results
    results, is_last = reduce_chunks(caller, tree.of(partials), d, rule, root.shape[d])
    partials:free()
  end
  return results
end
