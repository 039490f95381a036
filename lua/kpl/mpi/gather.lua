-- Bringing every rank's part of an array to one rank.

local private = ...
local kpl = private.kpl
local checks = private.import "mpi/checks"

local wire = private.mpi
local refuse, spell, whole = checks.refuse, checks.spell, checks.whole
local rank, size = wire.public.rank(), wire.public.size()
local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

local gather = {}

--- Copies each rank's `block` into a new view on the root.
---@param shape integer[] of the new view
---@param picks_of fun(peer: integer): table[] where a rank's block goes
function gather.collect(block, root, shape, picks_of)
  if rank ~= root then return wire.swap(block, root) end
  local all = kpl.view(block:label(), block:type(), shape, { space = block:memory(), init = false })
  for peer = 0, size - 1 do
    local part = all:sub(unpack(picks_of(peer)))
    if peer == root then kpl.deep_copy(part, block) else wire.swap(nil, nil, part, peer) end
    part:free()
  end
  return all
end

--- Joins every rank's view along dimension 0, in the order of the ranks.
---@param view kpl.View
---@param root integer? 0 by default
---@return kpl.View? # nil, except on the root
function gather.rows(view, root, ...)
  checks.no_more("kpl.mpi.gather", ...)
  wire.check(view)
  root = whole(root == nil and 0 or root, 0, size - 1)
    or refuse("kpl.mpi.gather", "the root is %s, but the ranks are 0 to %d", tostring(root), size - 1)
  local block = view:rank() == 0 and view:reshape(1) or view
  local shape = block:shape()
  ---@type any[]
  local any_length = { "n", unpack(shape, 2) }
  local words = ("gather of %s %s to rank %d"):format(tostring(view:type()), spell(any_length), root)
  local starts = { [0] = 0 }
  for peer, rows in ipairs(wire.share(words, shape[1])) do starts[peer] = starts[peer - 1] + rows end
  shape[1] = starts[size]
  return (gather.collect(block, root, shape, function(peer)
    local picks = { { starts[peer], starts[peer + 1] } }
    for d = 2, #shape do picks[d] = kpl.ALL end
    return picks
  end))
end

return gather
