-- Exact sums over ranks, against Python's.
-- One space is enough.
-- CI: no-luajit

local kpl = require "kpl"
local launch = require "spec.mpi.launch"
local model = require "spec.exact.model"
local support = require "spec.support"
local files, shell = support.files, support.shell

describe("mpi.parallel_reduce with an exact sum", function()
  if launch.missing then return pending(launch.missing) end
  if not shell.python() then return pending "there is no Python with NumPy" end

  -- A row for each kind of term. Two thirds of a row cancel. Python refuses a partial sum that overflows.
  local random, rows = support.random(22), {}
  for _, kind in ipairs(model.kinds) do
    local terms = model.terms(random, kind, 400)
    for position = 1, 400 do terms[position] = terms[position] / (kind == "huge" and 512 or 1) end
    for position = 1, 200 do terms[400 + position] = -terms[position] end
    rows[#rows + 1] = random:shuffle(terms)
  end
  local path = files.temporary() .. "/terms.npy"
  kpl.io.save(path, kpl.from_table("double", rows))
  local expected = shell.output(shell.run { shell.python(), "-c",
    "import math, numpy, sys\nfor row in numpy.load(sys.argv[1]): print('%.17g' % math.fsum(row))", path })

  for ranks = 1, 4 do
    it(("agrees with math.fsum on %d ranks"):format(ranks), function()
      assert.equal(expected, shell.output(launch.script(ranks, ([[
        local x, rank, size = kpl.io.load(%q), mpi.rank(), mpi.size()
        local mine = kpl.range(math.floor(600 * (rank / size) ^ 2), math.floor(600 * ((rank + 1) / size) ^ 2))
        for row = 0, x:extent(0) - 1 do
          local sum = mpi.parallel_reduce(mine, { x = x:sub(row, kpl.ALL) }, "acc += x(i);", kpl.exact_sum "double")
          if rank == size - 1 then print(("%%.17g"):format(sum)) end
        end
      ]]):format(path))))
    end)
  end
end)
