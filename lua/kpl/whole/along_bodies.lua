-- The kernels that reduce along one dimension. A *line* is the terms of one result.
--
-- The order of the joins is frozen, and docs/same-bits.md states it. A line is cut into chunks of 256 terms. In a
-- chunk, lane l of 16 folds terms l, l + 16, ..., and the lanes are then joined by halves. Each of the four bodies here
-- keeps that order, while it reads memory in a way that suits some strides on some space.
--
-- In a body, `$term` is the term at index `$k` of the line, once `$statements` have run. `$locate` gives the other
-- indices of `item_`, and its chunk from `first_` to `end_`. `JOIN(a, b);` joins b to a.

local bodies = { CHUNK = 256, LANES = 16, BLOCK_BYTES = 8192 } -- which the C spells out
local LANES = bodies.LANES

--- The C that joins so many lanes by halves.
local function halving(lanes)
  local lines = {}
  for _, half in ipairs { 8, 4, 2, 1 } do
    for lane = 0, lanes - half - 1 do
      lines[#lines + 1] = ("JOIN(lanes_[%d], lanes_[%d]);"):format(lane, lane + half)
    end
    lanes = math.min(lanes, half)
  end
  return table.concat(lines, "\n")
end

--- By their length, up to 16: an item for each short line. With no loop, a CPU vectorises across the items, and a GPU
--- batches them.
bodies.SHORT_LINES = {}
for length = 1, LANES do
  local lines = { ("$type lanes_[%d];"):format(length) }
  for k = 0, length - 1 do
    lines[k + 2] = ("{ const int $k = @; $statements lanes_[@] = $identity; JOIN(lanes_[@], $term); }"):gsub("@", k)
  end
  bodies.SHORT_LINES[length] = table.concat(lines, "\n") .. "\n" .. halving(length)
    .. "\nout_($indices) = lanes_[0]$finish;"
end

--- An item for each chunk, which keeps all its lanes. On a CPU they fill vectors, when the line is dense. On a GPU, 16
--- loads fly together, and neighbouring threads read neighbouring lines. Past the end it reads the last term again, and
--- drops it, so that no branch comes between the loads.
bodies.WHOLE_CHUNKS = [[
$locate
$type lanes_[16];
for (int l_ = 0; l_ < 16; l_++) lanes_[l_] = $identity;
int64_t at_ = first_;
for (; at_ + 16 <= end_; at_ += 16) {
  $hints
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
]] .. halving(LANES) .. "\nout_(item_) = lanes_[0]$finish;"

--- On a GPU, 16 threads for each chunk of a dense line.
bodies.SHARED_CHUNKS = [[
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
bodies.BLOCKS_OF_CHUNKS = [[
$locate
const int64_t left_ = $block * width_, count_ = kpl_min(width_, abreast_ - left_);
$type lanes_[16][8192 / sizeof($type) + 16]; // padded, so that narrow lanes do not share the same sets of a cache
for (int l_ = 0; l_ < 16; l_++)
  for (int64_t c_ = 0; c_ < count_; c_++) lanes_[l_][c_] = $identity;
int64_t at_ = first_;
for (; at_ + 64 <= end_; at_ += 64) {
#pragma GCC unroll 1
  for (int l_ = 0; l_ < 16; l_++)
    for (int64_t c_ = 0; c_ < count_; c_++) {
      $type lane_ = lanes_[l_][c_];
      for (int n_ = 0; n_ < 4; n_++) {
        const int64_t $k = at_ + l_ + 16 * n_, $block = left_ + c_;
        $statements
        JOIN(lane_, $term);
      }
      lanes_[l_][c_] = lane_;
    }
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

local WORDS = { "type", "identity", "k", "statements", "term", "finish", "locate", "hints", "indices", "block" }

--- By template, and then by its words. Filling one in takes longer than a launch.
local written = {}

---@param rule Rule
function bodies.write(template, rule, words)
  local parts = { rule.join }
  for n, word in ipairs(WORDS) do parts[n + 1] = words[word] or "" end
  written[template] = written[template] or {}
  local known, key = written[template], table.concat(parts, "\0")
  if not known[key] then
    local function join(a, b) return a .. " = " .. rule.join:gsub("%$%d", { ["$1"] = a, ["$2"] = b }) .. ";" end
    known[key] = template:gsub("JOIN%((.-), (.-)%);", join):gsub("%$(%l+)", words)
  end
  return known[key]
end

return bodies
