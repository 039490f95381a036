-- Reductions along one dimension. A *line* is the terms of one result.
--
-- The order of the joins is frozen, and docs/same-bits.md states it. A line is cut into chunks of 256 terms. In a
-- chunk, lane l of 16 folds terms l, l + 16, ..., and the lanes are then joined by halves. One launch does that to every
-- chunk of every line. Its results are shorter lines, which the next launch takes, until one chunk is left.
--
-- So even a few lines give a GPU many items, and each of the four bodies below can keep the order while it reads memory
-- in the way that suits the strides. In a body, `$term` is the term at index `$k` of the line, once `$statements` have
-- run; and `JOIN(a, b);` joins b to a.

local private = ...
local kpl = private.kpl
local kernels, tree = private.import "whole/kernel", private.import "whole/tree"

local CHUNK, LANES = 256, 16 -- frozen, and spelled out in the bodies

local FEWEST_ABREAST = 8 -- lines that must lie side by side in memory, for them to be read together
local GPU_TEAM_CHUNKS = 8
local CPU_WIDEST_BYTES, CPU_NARROWEST = 8192, 64 -- of a block of lines, which one item takes together

--- An item for each line of at most 16 terms, whose length is compiled in. It has no long loop, so a CPU vectorises
--- across the items, and a GPU batches them.
local SHORT_LINES = [[
$type lanes_[$length];
for (int $k = 0; $k < $length; $k++) {
  $statements
  lanes_[$k] = $identity;
  JOIN(lanes_[$k], $term);
}
$halving
out_($indices) = lanes_[0]$finish;
]]

--- An item for each chunk, which keeps all its lanes. On a CPU they fill vectors, when the line is dense. On a GPU, 16
--- loads fly together, and neighbouring threads read neighbouring lines. Past the end it reads the last term again, and
--- drops it, so that no branch comes between the loads.
local WHOLE_CHUNKS = [[
$locate
$type lanes_[16];
for (int l_ = 0; l_ < 16; l_++) lanes_[l_] = $identity;
int64_t at_ = first_;
for (; at_ + 16 <= end_; at_ += 16) {
  $rolled
  for (int l_ = 0; l_ < 16; l_++) {
    const int64_t $k = at_ + l_;
    $statements
    JOIN(lanes_[l_], $term);
  }
}
if (at_ < end_) {
  const int last_ = (int)(end_ - at_) - 1;
  for (int l_ = 0; l_ < 16; l_++) {
    const int64_t $k = at_ + kpl_min(l_, last_);
    $statements
    const $type read_ = $term, kept_ = l_ <= last_ ? read_ : ($type)$identity;
    JOIN(lanes_[l_], kept_);
  }
}
$halving
out_(item_) = lanes_[0]$finish;
]]

--- On a GPU, 16 threads for each chunk of a dense line.
local SHARED_CHUNKS = [[
const int64_t item_ = league_rank * team_size + team_rank;
if (item_ >= kpl_size(out_)) return;
$locate
KPL_VECTOR_FOR(l_, 0, 16) {
  $type lane_ = $identity;
  if (end_ - first_ == 256) {
    for (int n_ = 0; n_ < 16; n_++) {
      const int64_t $k = first_ + l_ + 16 * n_;
      $statements
      JOIN(lane_, $term);
    }
  } else {
    for (int64_t at_ = first_ + l_; at_ < end_; at_ += 64)
      for (int n_ = 0; n_ < 4; n_++) {
        const int64_t $k = at_ + 16 * n_ < end_ ? at_ + 16 * n_ : at_;
        $statements
        const $type read_ = $term, kept_ = at_ + 16 * n_ < end_ ? read_ : ($type)$identity;
        JOIN(lane_, kept_);
      }
  }
  for (int n_ = 0; n_ < 4; n_++) {
    const $type other_ = kpl_vector_broadcast(lane_, l_ ^ (8 >> n_));
    JOIN(lane_, other_);
  }
  if (l_ == 0) out_(item_) = lane_$finish;
}
]]

--- On a CPU, an item for one chunk of a block of lines that lie side by side. It vectorises across those, and a lane
--- takes four terms each time that it is loaded.
local BLOCKS_OF_CHUNKS = [[
$locate
const int64_t left_ = $block * width_, count_ = kpl_min(width_, abreast_ - left_);
$type lanes_[16][$pitch];
for (int l_ = 0; l_ < 16; l_++)
  for (int64_t c_ = 0; c_ < count_; c_++) lanes_[l_][c_] = $identity;
int64_t at_ = first_;
for (; at_ + 64 <= end_; at_ += 64)
  for (int64_t l_ = 0; l_ < lane_count_; l_++)
    for (int64_t c_ = 0; c_ < count_; c_++) {
      $type lane_ = lanes_[l_][c_];
      for (int n_ = 0; n_ < 4; n_++) {
        const int64_t $k = at_ + l_ + 16 * n_, $block = left_ + c_;
        $statements
        JOIN(lane_, $term);
      }
      lanes_[l_][c_] = lane_;
    }
for (; at_ < end_; at_++)
  for (int64_t c_ = 0; c_ < count_; c_++) {
    const int64_t $k = at_, $block = left_ + c_;
    $statements
    JOIN(lanes_[at_ & 15][c_], $term);
  }
for (int half_ = 8; half_; half_ /= 2)
  for (int l_ = 0; l_ < half_; l_++)
    for (int64_t c_ = 0; c_ < count_; c_++) JOIN(lanes_[l_][c_], lanes_[l_ + half_][c_]);
const int64_t row_ = item_ / radix$block * abreast_ + left_;
for (int64_t c_ = 0; c_ < count_; c_++) out_(row_ + c_) = lanes_[0][c_]$finish;
]]

local function divide_up(a, b) return math.floor((a + b - 1) / b) end

--- The C that joins so many lanes by halves.
local function halving(lanes)
  local lines = {}
  for _, half in ipairs { 8, 4, 2, 1 } do
    if lanes > half then
      lines[#lines + 1] = ("for (int l_ = 0; l_ < %d; l_++) JOIN(lanes_[l_], lanes_[l_ + %d]);"):format(lanes - half, half)
      lanes = half
    end
  end
  return table.concat(lines, "\n")
end

local function write_body(template, rule, words)
  local function join(a, b) return a .. " = " .. rule.join:gsub("%$%d", { ["$1"] = a, ["$2"] = b }) .. ";" end
  template = template:gsub("%$halving", function() return halving(words.length or LANES) end)
  return (template:gsub("JOIN%((.-), (.-)%);", join):gsub("%$(%l+)", words))
end

--- The C that cuts `item_` into an index for each loop, of which there are `radices`; and finds its chunk.
local function locate(kernel, radices)
  local lines = { "uint64_t rest_ = item_;" }
  for loop = #radices, 2, -1 do
    local index = kernel.index(loop)
    kernel.args["radix" .. index] = kpl.uint64(radices[loop])
    lines[#lines + 1] = ("const int64_t @ = rest_ % radix@; rest_ /= radix@;"):gsub("@", index)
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
  words.length, words.indices = kernel.extents[kernel.apart], table.concat(names, ", ")
  return SHORT_LINES, kernel.policy(space, extents, names), extents
end

local function plan_blocks(kernel, space, words, radices, element_bytes)
  local last, results = #radices, tree.size(radices)
  local abreast, widest = radices[last], math.floor(CPU_WIDEST_BYTES / element_bytes)
  local blocks_wanted = divide_up(4 * space:concurrency(), results / abreast)
  local blocks = math.max(divide_up(abreast, widest), math.min(blocks_wanted, divide_up(abreast, CPU_NARROWEST)))
  local width = divide_up(divide_up(abreast, blocks), 16) * 16
  radices[last] = divide_up(abreast, width)
  kernel.args.width_, kernel.args.abreast_, kernel.args.lane_count_ = kpl.int64(width), kpl.int64(abreast), kpl.int64(16)
  -- The padding keeps narrow lanes from sharing the same few sets of a cache.
  words.block, words.pitch, words.locate = kernel.index(last), widest + 16, locate(kernel, radices)
  return BLOCKS_OF_CHUNKS, kernel.policy(space, { tree.size(radices) }, {}), results
end

local function plan(kernel, space, words, chunks, rule)
  local length = kernel.extents[kernel.apart]
  if length >= 1 and length <= LANES then return plan_short_lines(kernel, space, words) end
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
    return SHARED_CHUNKS, kpl.team(league, GPU_TEAM_CHUNKS, { vector_length = LANES, space = space }), results
  end
  words.rolled = is_gpu and "" or "#pragma GCC unroll 1"
  return WHOLE_CHUNKS, kernel.policy(space, { results }, {}), results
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
  kernel:launch(policy, write_body(template, rule, words))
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
