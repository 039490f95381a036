-- Random views in many layouts, and a list of results for NumPy to judge in one run.

local assert = require "luassert"
local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

local cases = { types = { "float", "double", "complex64", "complex128" } }
cases.seed = tonumber(os.getenv "KPL_RANDOM_SEED") or 1
cases.count = tonumber(os.getenv "KPL_RANDOM_CASES") or support.size(150, 16)

local forms = { "right", "right", "left", "left", "permuted", "padded", "padded", "stepped", "reversed", "offset" }

--- A view of random numbers in [-1, 1), made with no kernel of the spec's own.
function cases.view(random, type, shape)
  local form, larger, picks, order = random:pick(forms), {}, {}, {}
  for d, extent in ipairs(shape) do
    local step, pad = form == "stepped" and random:integer(1, 2) or 1, form == "padded" and random:integer(0, 2) or 0
    larger[d], order[d] = extent * step + 2 * pad, d - 1
    picks[d] = form == "reversed" and extent > 0 and random:chance(0.5) and { extent - 1, -1, -1 }
      or { pad, pad + extent * step, step }
  end
  if form == "permuted" then random:shuffle(order) end
  local strides, size = {}, 1
  for n = 1, #shape do
    local d = order[form == "left" and n or #shape + 1 - n] + 1
    strides[d], size = size, size * math.max(larger[d], 1)
  end
  local function number() return random:double(-1, 1) end
  local function pair() return { re = number(), im = number() } end
  local flat = kpl.from_table(type, support.list(size, type:find "complex" and pair or number))
  local stored = {}
  for d = 1, #shape do stored[d] = d end
  table.sort(stored, function(a, b) return strides[a] > strides[b] or (strides[a] == strides[b] and a < b) end)
  local extents, back = {}, {}
  for n, d in ipairs(stored) do extents[n], back[d] = math.max(larger[d], 1), n - 1 end
  local view = flat:reshape(extents):transpose(back):sub(support.unpack(picks))
  return form == "offset" and kpl.offset_view(view, support.list(#shape, function(d) return d - 2 end)) or view
end

local Judge = {}
Judge.__index = Judge

function cases.judge() return setmetatable({ folder = files.temporary(), lines = {}, saved = 0 }, Judge) end

--- Saves the view as it is now, and returns Python for it in double precision.
function Judge:array(view)
  self.saved = self.saved + 1
  kpl.io.save(("%s/%d.npy"):format(self.folder, self.saved), view)
  return ("load(%d)"):format(self.saved)
end

--- `expected` is Python.
function Judge:expect(view, expected, about)
  local tolerance = (view:type() == "float" or view:type() == "complex64") and 2e-5 or 1e-13
  self.lines[#self.lines + 1] = ("check(%s, %s, %g, %q)"):format(self:array(view), expected, tolerance, about)
end

--- Returns false if there is no NumPy.
function Judge:decide()
  if not shell.python() then return false end
  files.write(self.folder .. "/judge.py", [[
import numpy as np
load = lambda n: np.load(f'{n}.npy') * np.ones(1)
def check(ours, theirs, tolerance, about):
    bound = tolerance * (1 + np.abs(theirs).max(initial=0))
    print('ok' if ours.shape == theirs.shape and np.all(np.abs(ours - theirs) <= bound) else about)
]] .. table.concat(self.lines, "\n"))
  local verdicts = shell.output(shell.run({ shell.python(), "judge.py" }, { cwd = self.folder }))
  assert.equal("", (verdicts:gsub("ok\n", "")))
  assert.equal(3 * #self.lines, #verdicts)
  return true
end

return cases
