-- CI: hip no-luajit

local kpl = require "kpl"
local support = require "spec.support"
local cases = require "spec.algo.cases"

local TRIALS = cases.style_count
local PAIRS = { minmax_element = true, partition_copy = true }

-- One kernel holds a whole group. Each trial is a row of `data`, whose ranges are strided spans.
local function body_of(group, prefix, row)
  local lines = { ("const int64_t row = %s;\ndouble first = -1, second = -1;"):format(row) }
  for place, word in ipairs(cases.ranges) do
    local line = "auto %s = kpl_subspan(kpl_slice(data, row, KPL_ALL, %d), 0, lengths(row, %d));"
    lines[#lines + 1] = line:format(word, place - 1, place - 1)
  end
  lines[#lines + 1] = [[
    const int64_t n = numbers(row, 0), run = numbers(row, 1), middle = numbers(row, 2);
    const double u = numbers(row, 3), v = numbers(row, 4);]]
  for which, case in ipairs(group) do
    local arguments = {}
    for position, word in ipairs(case.words) do
      local expression = cases.expressions[word]
      arguments[position] = expression and expression.names .. expression.code or word
    end
    local call = ("%s%s(%s)"):format(prefix, case.name, table.concat(arguments, ", "))
    local line = PAIRS[case.name] and "if (which == %d) { kpl_pair p = %s; first = p.first, second = p.second; }"
      or "if (which == %d) first = %s;"
    lines[#lines + 1] = line:format(which, call)
  end
  return table.concat(lines, "\n")
end

local REPORT_ALONE = "\nresults(row, 0, 0) = first, results(row, 0, 1) = second, results(row, 0, 2) = kpl_reduce(a);"
-- With no barrier, each member reports its result and what it sees of `a`.
local REPORT_TOGETHER = [[

  const double seen = kpl_reduce(a);
  KPL_MEMBER_SINGLE { results(row, team_rank, 0) = first, results(row, team_rank, 1) = second; }
  KPL_MEMBER_SINGLE { results(row, team_rank, 2) = seen; }]]

--- What a kernel gives where the call on whole views gives nil, or nothing.
local function expected_results(case, operands)
  local results, length = cases.model(case, operands), #operands.a
  if case.name == "mismatch" then results[2] = nil end
  if results[1] == nil then results = { length, PAIRS[case.name] and length or nil } end
  if type(results[1]) == "boolean" then results[1] = results[1] and 1 or 0 end
  local total = 0
  for _, x in ipairs(operands.a) do total = total + x end
  return { results[1], results[2] or -1, total }
end

local function check(level, body, which, case, n)
  local trials, width = support.list(TRIALS, function(seed) return cases.operands(seed, n) end), n + 3
  local function table_of(type, fn)
    return kpl.from_table(type, support.list(TRIALS, function(row) return fn(trials[row + 1]) end))
  end
  local args = { which = kpl.int32(which), limit = cases.limit }
  args.data = table_of("double", function(operands)
    return support.list(width, function(j)
      return support.list(#cases.ranges, function(place) return operands[cases.ranges[place + 1]][j + 1] or 77 end)
    end)
  end)
  args.lengths = table_of("int64", function(operands)
    return support.list(#cases.ranges, function(place) return #operands[cases.ranges[place + 1]] end)
  end)
  args.numbers = table_of("int64", function(o) return { o.n, o.run, o.middle, o.u, o.v } end)
  args.results = kpl.view("double", { TRIALS, level.members, 3 })
  kpl.parallel_for(level.policy, args, body)

  local data = args.data:transpose({ 0, 2, 1 }):to_table()
  local results = args.results:to_table()
  for row, operands in ipairs(trials) do
    local context, expected = ("seed %d, %d elements, "):format(row - 1, n), expected_results(case, operands)
    for _, reported in ipairs(results[row]) do cases.compare(expected, reported, context .. "the result", true) end
    for place, word in ipairs(cases.ranges) do
      local padded = support.list(width, function(j) return operands[word][j + 1] or 77 end)
      cases.compare(padded, data[row][place], context .. word, case.group == "numeric")
    end
  end
end

local levels = {
  { title = "one thread", policy = TRIALS, members = 1, sizes = { 0, 1, 2, 13 } },
  { title = "a team of 5", policy = kpl.team(TRIALS, 5), members = 5, sizes = { 0, 1, 4, 5, 6, 41 } },
  { title = "34 pairs of lanes", policy = kpl.team(TRIALS, 34, { vector_length = 2 }), members = 34, sizes = { 70 } },
}

for _, level in ipairs(levels) do
  describe("run by " .. level.title .. ",", function()
    for _, group in ipairs(cases.groups) do
      local body = level.members == 1 and body_of(group, "kpl_", "i") .. REPORT_ALONE
        or body_of(group, "kpl_team_", "league_rank") .. REPORT_TOGETHER
      for which, case in ipairs(group) do
        it(case.title .. " agrees with plain Lua", function()
          for _, n in ipairs(level.sizes) do check(level, body, which, case, n) end
        end)
      end
    end
  end)
end
