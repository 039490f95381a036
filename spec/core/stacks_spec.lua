-- Large local arrays and recursion: they work, or fail with their limit, and never reach other memory.
-- CI: cuda

local kpl = require "kpl"
local support = require "spec.support"
local shell = support.shell

local function local_array(length)
  return ([[
    __attribute__((noinline)) double spread(int64_t seed, int64_t count, int waits) {
      volatile double work[%d];
      for (int64_t j = 0; j < count; j++) work[j] = seed;
      if (waits) kpl_team_barrier();
      return work[0] + work[count - 1];
    }]]):format(length)
end

describe("a kernel", function()
  it("recurses 200 deep", function()
    local library = kpl.library [[
      double walk(int depth, const double *above) {
        double here[8];
        for (int k = 0; k < 8; k++) here[k] = above[(k + depth) % 8] + 1;
        return depth ? walk(depth - 1, here) + here[depth % 8] : 0;
      }]]
    local body = "double top[8] = {0}; acc += walk(d, top);"
    assert.equal(64 * 200 * 201 / 2, kpl.parallel_reduce(64, { d = kpl.int32(200) }, body, { use = { library } }))
  end)
end)

if kpl.space():name() ~= "openmp" then return end

describe("on a CPU, a local array", function()
  local function sum_with(length, env)
    local script = ([[
      local use = { kpl.library %q }
      print(select(2, pcall(kpl.parallel_reduce, 1e3, {}, "acc += spread(i, 100, 0);", kpl.sum "int", { use = use })))
    ]]):format(local_array(length):gsub("if %(waits%)[^;]*;", ""))
    return shell.output(shell.kpl({ "--threads", 2, "-e", script }, { env = env }))
  end

  it("that is larger than a worker's stack is an error with the limit, also from the cache", function()
    for _ = 1, 2 do
      assert.matches("1.5 MiB of local variables, and the limit is a thread's stack of 1.0 MiB",
        sum_with(2e5, { OMP_STACKSIZE = "1M" }))
    end
  end)

  it("works once the stack is large enough", function()
    assert.equal("999000\n", sum_with(2e5, { OMP_STACKSIZE = "4M" }))
  end)

  it("is each member's own, in a team that waits at barriers", function()
    local body = "acc += spread(team_rank, n, 1);"
    local options = { use = { kpl.library(local_array(1e5)) } }
    assert.equal(2 * (0 + 1 + 2 + 3), kpl.parallel_reduce(kpl.team(1, 4), { n = kpl.int64(1e5) }, body, options))
  end)
end)
