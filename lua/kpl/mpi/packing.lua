-- Packing the edges of a grid's views into one buffer, and unpacking their halos from it, with one launch each.
--
-- The buffer holds a message to each peer, and then one from each. What a rank sends to itself is unpacked from where
-- it was packed. A message holds its boxes in order. A box holds a section for each type, and a section holds the cells
-- of each view of that type in turn. Every section starts at a multiple of all the types' sizes, so the kernels can
-- take the whole buffer as a view of each type.
--
-- On a GPU the kernels write and read pinned memory themselves, which spares two copies.

local private = ...
local kpl = private.kpl
local checks = private.import "mpi/checks"

local wire = private.mpi
local rank = wire.public.rank()

local MAX_MESSAGE_BYTES = 2 ^ 31 - 1

--- A buffer, and the launches for it. It serves any views with the same list of types, and keeps none of them.
---@class kpl.Packer
---@field messages integer[] as wire.start_exchange takes them
---@field buffer kpl.View?
---@field group_of integer[] for each view, the number of its type
---@field policy kpl.Policy
---@field args table
---@field edges kpl.View the table of boxes for packing
---@field halos kpl.View
---@field pack_body string
---@field unpack_body string

local packing = {}

local function least_common_multiple(a, b)
  local divisor, rest = a, b
  while rest > 0 do divisor, rest = rest, divisor % rest end
  return math.floor(a / divisor) * b
end

--- Sorts views by type. A group has the `size` of an element, a `count` of views, and the `first` of them.
local function group_by_type(views)
  local groups, group_of, numbers = {}, {}, {}
  for n, view in ipairs(views) do
    local element = view:type()
    if not numbers[element] then
      groups[#groups + 1] = { size = wire.element_size(view), count = 0, first = view }
      numbers[element] = #groups
    end
    group_of[n] = numbers[element]
    groups[group_of[n]].count = groups[group_of[n]].count + 1
  end
  return groups, group_of
end

--- Adds a row to `rows` for each box of a message that starts at byte `at`, and returns the message's end. A row holds
--- the box's number of cells; its first index and extent in each dimension; and the element that starts each section.
local function lay_out(rows, boxes, groups, at)
  local unit = 1
  for _, group in ipairs(groups) do unit = least_common_multiple(unit, group.size) end
  for _, box in ipairs(boxes) do
    local row = { 1 }
    for d, bounds in ipairs(box) do
      row[2 * d], row[2 * d + 1] = bounds[1], bounds[2] - bounds[1]
      row[1] = row[1] * row[2 * d + 1]
    end
    for _, group in ipairs(groups) do
      row[#row + 1] = math.floor(at / group.size)
      at = at + math.ceil(row[1] * group.count * group.size / unit) * unit
    end
    rows[#rows + 1] = row
  end
  return at
end

--- The body for run `j` of box `i`. A run is a row of cells on a CPU, and one cell on a GPU. A message's limit keeps
--- the cells of a box within 32 bits, where division is quick.
---@param assignment string "view = buffer", or its reverse
local function body_of(dimensions, group_count, assignment)
  local lines, indices = {}, {}
  local function add(format, ...) lines[#lines + 1] = format:format(...) end
  add("const int64_t cells = boxes(i, 0), length = KPL_ON_GPU ? 1 : boxes(i, %d);", 2 * dimensions)
  add "if (j * length >= cells) return;"
  add "uint32_t rest = j * length;"
  for d = dimensions, 2, -1 do
    add("const int64_t x%d = boxes(i, %d) + rest %% (uint32_t)boxes(i, %d);", d, 2 * d - 1, 2 * d)
    add("rest /= (uint32_t)boxes(i, %d);", 2 * d)
  end
  add "const int64_t x1 = boxes(i, 1) + rest;"
  for d = 1, dimensions do indices[d] = "x" .. d end
  for t = 1, group_count do
    local view = ("views%d[k](%s + n)"):format(t, table.concat(indices, ", "))
    add("for (int64_t k = 0, at = boxes(i, %d) + j * length; k < kpl_len(views%d); k++, at += cells)",
      2 * dimensions + t, t)
    add("  for (int64_t n = 0; n < length; n++) %s;",
      (assignment:gsub("%a+", { view = view, buffer = ("buffer%d(at + n)"):format(t) })))
  end
  return table.concat(lines, "\n")
end

---@param name string of the script's call
---@param links kpl.GridLink[]
---@return kpl.Packer
function packing.new(name, links, views, space)
  local groups, group_of = group_by_type(views)
  local edges, halos, messages, bytes = {}, {}, {}, 0
  for _, link in ipairs(links) do
    local sent = bytes
    local length = lay_out(edges, link.edges, groups, sent) - sent
    local received = link.peer == rank and sent or sent + length
    bytes = lay_out(halos, link.halos, groups, received)
    if length > MAX_MESSAGE_BYTES then checks.refuse(name, "a message to one neighbour is over the limit of 2 GiB") end
    if link.peer ~= rank then
      for _, number in ipairs { link.peer, length, sent, received } do messages[#messages + 1] = number end
    end
  end
  local packer = { messages = messages, group_of = group_of }
  if bytes == 0 then return packer end

  local dimensions, most_runs = #links[1].edges[1], 0
  for _, row in ipairs(edges) do
    most_runs = math.max(most_runs, space:is_gpu() and row[1] or row[1] / row[2 * dimensions + 1])
  end
  packer.policy = kpl.mdrange({ 0, 0 }, { #edges, most_runs }, { space = space })
  packer.buffer, packer.args = wire.buffer(space, bytes, #messages > 0), {}
  for t, group in ipairs(groups) do packer.args["buffer" .. t] = wire.alias(packer.buffer, group.first) end
  packer.edges = kpl.from_table("kpl.mpi boxes", "int64", edges, { space = space })
  packer.halos = kpl.from_table("kpl.mpi boxes", "int64", halos, { space = space })
  packer.pack_body = body_of(dimensions, #groups, "buffer = view")
  packer.unpack_body = body_of(dimensions, #groups, "view = buffer")
  return packer
end

local function args_for(packer, views, boxes)
  local args = { packer.args, boxes = boxes }
  for n, view in ipairs(views) do
    local name = "views" .. packer.group_of[n]
    args[name] = args[name] or {}
    table.insert(args[name], view)
  end
  return args
end

-- An edge may hold boundary values that nothing has written, and sending those is no mistake.
local UNCHECKED = { checked = false }

function packing.pack(packer, views)
  kpl.parallel_for("kpl.mpi: pack", packer.policy, args_for(packer, views, packer.edges), packer.pack_body, UNCHECKED)
end

function packing.unpack(packer, views)
  kpl.parallel_for("kpl.mpi: unpack", packer.policy, args_for(packer, views, packer.halos), packer.unpack_body)
end

return packing
