-- Faults that were planted on purpose, each with its mended twin.
--
-- In a body, `{{wrong|right}}` is the one difference between the two, and `//!` marks a line that the report must show.
-- The words that follow are those that it must hold. A group's bodies share one kernel, which keeps compiling cheap.

local kpl = require "kpl"

local N = 64

local particle = kpl.struct("particle", "double at[3]; float mass; int32_t id;")

local library = kpl.library [[
  void add_to(double *total, double term) { *total += term; } // in the library
  void shift(kpl_ref1_double to, kpl_ref1_double from, int64_t k) { kpl_at(to, k) = kpl_at(from, k + 1); }
  void mark(kpl_span_double row, double value) { for (int k = 0; k < kpl_len(row); k++) kpl_at(row, k) = value; }
]]

local function counting(label, shape)
  local view = kpl.view(label, "double", shape)
  kpl.algo.sequence(view:reshape { view:size() }, 1)
  return view
end

--- New views for one launch. `x` and `y` are all zero, so that no race on them changes a result.
local function arguments()
  local whole, fresh = kpl.view("whole", "double", 2 * N), kpl.view("fresh", "double", N, { init = false })
  kpl.deep_copy(fresh:sub { 0, N - 1 }, 1)
  local x, y, bins = kpl.view("x", "double", N), kpl.view("y", "double", N), kpl.view("bins", "int32", 8)
  local z = kpl.view("z", "complex128", N)
  return {
    x = x, y = y, f = { x, y }, v = counting("v", N), m = counting("m", { N, N }),
    t = kpl.view("t", "double", { N, N }), bins = bins, tally = kpl.scatter(bins),
    total = kpl.view("total", "double", {}), flag = kpl.view("flag", "int32", {}),
    bytes = kpl.view("bytes", "uint8", N), p = kpl.view("p", particle, N),
    z = z, im = z:field "im", h = kpl.view("h", "half", N),
    head = whole:sub { 0, N }, tail = whole:sub { N - 1, 2 * N - 1 }, even = whole:sub { 0, 2 * N, 2 },
    odd = whole:sub { 1, 2 * N, 2 }, back = x:sub { N - 1, -1, -1 },
    fresh = fresh, blank = kpl.view("blank", particle, N, { init = false }),
    exact = kpl.scatter(x, { max = 100 }), exact_fresh = kpl.scatter(fresh, { max = 100 }),
    q = kpl.list("queue", "int32", N), map = kpl.hash_map("map", "int64", "int32", 16), plus = kpl.sum "double",
    s = kpl.scratch("double", 256), tile = kpl.scratch("double", { 8, 8 }), far = kpl.scratch("int32", 4, 1),
    own = kpl.member_scratch("double", 4), n = kpl.const(kpl.int64(N)),
  }
end

local range = {
  { "a stencil in place", "if (i > 0 && i < n - 1) {{x|y}}(i) = 0.5 * (x(i - 1) + x(i + 1)); //!", "view 'x' at (1)",
    "iteration (1)", "iteration (2)", "second view" },
  { "a read of the next element", "double next = i < n - 1 ? x(i + 1) : 0; //!\n{{x|y}}(i) = next; //!",
    "iteration (1) writes it", "iteration (0) reads it" },
  { "a running sum", "if (i > 0) {{x|y}}(i) = x(i - 1) + v(i); //!", "view 'x' at (1)" },
  { "a dependence that is far away", "if (i < n / 2) x(2 * i + 1) = x({{i|2 * i}}); //!", "view 'x' at (1)" },
  { "one pair of items that meet", "y(i == 41 ? {{7|41}} : i) = i; //!", "(7)", "iteration (41)", "iteration (7)" },
  { "a shared temporary", "{{total()|y(i)}} = v(i); //!\nx(i) = {{total()|y(i)}};", "view 'total' at ()" },
  { "a sum with no reduction", "{{total() += v(i)|kpl_atomic_add(&total(), v(i))}}; //!", "updates it", "atomic" },
  { "a histogram", "{{bins|tally}}(i % 8)++; //!", "view 'bins' at (0)", "iteration (8)", "scatter" },
  { "a maximum that is tested first", "{{if (v(i) > total()) total() = v(i)|kpl_atomic_max(&total(), v(i))}}; //!",
    "total" },
  { "writes of different values", "flag() = {{i % 2|1}}; //!", "view 'flag'", "writes it" },
  { "equal writes, and then another", "flag() = 1; //!\nif (i == n - 1) flag() = {{2|1}}; //!", "view 'flag'" },
  { "a flag that is read while it is set", "if (i == 9) flag() = 1; //!\n{{y(i) = flag()|}}; //!", "view 'flag'" },
  { "an index with a duplicate", "y((int)v(i) % {{(n - 1)|n}}) = i; //!", "view 'y' at (1)" },
  { "a counter that hands out places", "y({{flag()++|kpl_atomic_add(&flag(), 1)}}) = i; //!", "view 'flag'" },
  { "a total that item 0 clears", "if (i == 0) {{total|flag}}() = 0; //!\nkpl_atomic_add(&total(), 1); //!",
    "updates it atomically", "make both atomic" },
  { "a plain read of an atomic sum", "kpl_atomic_add(&flag(), 1);\ny(i) = {{flag()|kpl_atomic_load(&flag())}};",
    "atomically" },
  { "a read before the item's own atomic", "{{if (i == 0) y(0) = flag()|}}; //!\nkpl_atomic_add(&flag(), 1); //!",
    "reads it" },
  { "a read of a scatter's view", "tally(i % 8) += 1; //!\ny(i) = {{bins(7)|0}}; //!", "view 'bins' at (7)" },
  { "a read of an exact scatter's view", "exact(i / 2) += {{x|v}}(7); //!", "view 'x' at (7)", "atomically" },
  { "a flag with no fence", [[
      if (i == 0) {
        total() = 1; //!
        {{|kpl_memory_fence();}} kpl_atomic_store(&flag(), 1);
      } else if (kpl_atomic_load(&flag())) {
        kpl_memory_fence();
        y(i) = total(); //!
      }]], "view 'total'" },
  { "a lock that is taken with no fence", [[
      while (kpl_atomic_exchange(&flag(), 1)) {}
      {{|kpl_memory_fence();}}
      total() += 1; //!
      kpl_memory_fence();
      kpl_atomic_store(&flag(), 0);]], "view 'total'" },
  { "bytes that are neighbours", "bytes(i {{/ 2|}}) = i; //!", "view 'bytes' at (0)" },
  { "one field of a struct", "p(i).mass = 1; //!\np((i + 1) % n).{{mass = 2|id = 2}}; //!", "view 'p' at (1).mass" },
  { "an array in a struct", "p(i / 2).at[{{1|i % 2}}] += 1; //!", "view 'p' at (0).at[1]" },
  { "a whole struct and its field",
    "p(i).id = i; //!\n{{particle next = p((i + 1) % n); y(i) = next.mass|y(i) = p((i + 1) % n).mass}}; //!",
    "(1).id" },
  { "a complex number and its part", "z(i) *= kpl_complex(0.0, 1.0); //!\ny(i) = im({{n - 1 - |}}i); //!", "view 'z'" },
  { "halves", "h(i {{/ 2|}}) += 1; //!", "view 'h' at (0)" },
  { "views that overlap by one element", "head(i) = 1; //!\nif (i > {{-1|0}}) y(i) = tail(i); //!",
    "at (63), which is also" },
  { "views that interleave", "even(i) = {{head|odd}}(n - 1 - i); //!", "view 'whole'" },
  { "a view and its reverse", "{{x|y}}(i) = back(i); //!", "view 'x' at (32)", "view 'x' at (31)" },
  { "a list of views", "f[{{0|1}}](i) = f[0]((i + 1) % n); //!", "view 'x' at (1)" },
  { "a column for a row", "mark(kpl_slice(t, {{i % 2 ? i : 0|i}}, KPL_ALL), i);",
    "view 't' at (0, 0)", "kpl_at(row, k) = value" },
  { "subspans that overlap", "if (i < 8) kpl_at(kpl_subspan(x, 8 * i, n), {{i ? 0 : 8|0}}) = i; //!",
    "view 'x' at (8)" },
  { "refs in a library", "if (i < n - 1) shift(kpl_ref({{x|y}}), kpl_ref(x), i);", "kpl_at(from, k + 1)" },
  { "a pointer to an element", "add_to(&y(i {{/ 2|}}), 1);", "view 'y' at (0)", "// in the library" },
  { "a pointer to a row",
    "double *row = &t(i, 0);\nfor (int k = 0; k <{{=|}} n && k < n + (i < 9); k++) row[k] = i; //!",
    "view 't' at (1, 0)" },
  { "an algorithm's output", "kpl_copy(kpl_slice(m, i, KPL_ALL), kpl_slice(t, i {{/ 2|}}, KPL_ALL)); //!",
    "view 't' at (0, 0)" },
  { "an algorithm's input", "y(i) = kpl_reduce(kpl_slice(m, {{KPL_ALL, i|i, KPL_ALL}})); //!\nm(i, 0) = 0; //!",
    "view 'm'" },
  { "a read of what others push", "kpl_push(q, i); //!\ny(i) = q({{0|kpl_len(q) - 1}}); //!", "list 'queue' at (0)" },
  { "a count in a map", [[
      kpl_map_insert(map, i % 4, 0);
      int64_t slot = kpl_map_find(map, i % 4);
      {{map(slot)++|kpl_atomic_add(&map(slot), 1)}}; //!]], "map 'map'" },

  { "an element that a fill missed", "y(i) = fresh(i {{|% (n - 1)}}); //!",
    "view 'fresh' at (63)", "nothing has written" },
  { "an update of an unwritten element", "fresh(i) {{+=|=}} 1; //!", "view 'fresh' at (63)", "iteration (63)" },
  { "an atomic on an unwritten element", "kpl_atomic_{{add|store}}(&fresh(n - 1), 1); //!", "nothing has written" },
  { "an exact scatter to an unwritten element", "exact_fresh(i {{|/ 2}}) += 1; //!", "view 'fresh' at (63)" },
  { "an unwritten field", "blank(i).mass = 1;\ny(i) = blank(i).{{id|mass}}; //!", "view 'blank' at (0).id" },
  { "an algorithm over unwritten elements", "y(i) = kpl_reduce(kpl_subspan(fresh, 0, n{{| - 1}})); //!",
    "view 'fresh' at (63)" },

  { "zero over zero", "y(i) = x(i) / (v(i) - {{8|0.5}}); //!", "a NaN is stored in view 'y' at (7)", "iteration (7)" },
  { "a NaN from an update", "y(i) = INFINITY;\ny(i) {{-=|+=}} INFINITY; //!", "a NaN", "view 'y' at (0)" },
  { "a NaN in a struct", "particle made = { { 0, sqrt({{3 - v(i)|v(i)}}), 0 } };\np(i) = made; //!",
    "a NaN", "view 'p' at (3)" },
  { "a NaN in a complex number", "z(i) = kpl_complex(1.0, sqrt({{-|}}v(i))); //!", "a NaN", "view 'z' at (0)" },
  { "a NaN in a half", "h(i) = x(i) / {{x|v}}(i); //!", "a NaN", "view 'h' at (0)" },
  { "a NaN for an atomic", "kpl_atomic_add(&total(), x(i) / {{x|v}}(i)); //!", "a NaN", "view 'total'" },
  { "infinities that meet in an atomic", "kpl_atomic_add(&total(), i == 9 ? {{-|}}INFINITY : INFINITY); //!",
    "a NaN is stored in view 'total'", "iteration (9)" },
  { "a NaN for an exact scatter", "exact(5) -= y(i) / {{y|v}}(i); //!", "a NaN", "view 'x' at (5)" },
}

local grid = {
  { "a transpose in place", "{{m|t}}(i, j) = m(j, i); //!", "view 'm'", "iteration (1, 2)", "iteration (2, 1)" },
  { "a sum along a row", "{{y(i) += m(i, j)|kpl_atomic_add(&y(i), m(i, j))}}; //!", "view 'y' at (1)" },
  { "red and black by the wrong rule", "if (({{i|i + j}}) % 2) m(i, j) = m(i - 1, j) + m(i, j - 1); //!", "view 'm'" },
  { "a row that is too short", "x(i * {{4|8}} + j) = i; //!", "view 'x'" },
}

local stepped = {
  { "a step that is too short", "x(i) = x(i - {{3|1}}); //!", "view 'x' at (57)", "iteration (57)", "iteration (60)" },
}

local reduction = {
  { "a stencil in a reduction", "{{x|y}}(i) = x((i + 1) % n); //!\nacc += 1;", "view 'x' at (1)" },
  { "a NaN in a sum", "acc += sqrt({{10|100}} - v(i)); //!", "a NaN", "iteration (10)" },
}

local scan = {
  { "a scan in place that reads ahead",
    "double item = x({{(i + 1) % n|i}}); //!\nif (final) x(i) = acc; //!\nacc += item;", "view 'x'" },
  { "a scan in place that reads behind", "acc += x({{i / 2|i}}); //!\nif (final) x(i) = acc; //!", "view 'x' at (0)" },
  { "a compaction with no test", "bool keeps = i % 2;\nif (final{{| && keeps}}) y((int)acc) = i; //!\nacc += keeps;",
    "view 'y' at (0)" },
}

local teams = {
  { "scratch with no barrier", [[
      KPL_TEAM_FOR(j, 0, n) { s(j) = m(league_rank, j); } //!
      {{|kpl_team_barrier();}}
      KPL_TEAM_FOR(j, 0, n) { t(league_rank, j) = s(j < 1 ? j : j - 1); } //!]], "scratch 's' at (0)", "team_rank 1",
    "team_rank 0", "kpl_team_barrier()" },
  { "scratch that is reused too soon", [[
      for (int round = 0; round < 2; round++) {
        s(team_rank) = round; //!
        kpl_team_barrier();
        own(0) = s((team_rank + 1) % team_size); //!
        {{|kpl_team_barrier();}}
      }]], "a race on scratch 's'" },
  { "a tree with no barrier in its loop", [[
      s(team_rank) = 1;
      kpl_team_barrier();
      for (int half = team_size / 2; half > 0; half /= 2) {
        if (team_rank < half) s(team_rank) += s(team_rank + half); //!
        {{|kpl_team_barrier();}}
      }]], "a race on scratch 's' at (1)" },
  { "a single that implies no barrier",
    "KPL_SINGLE { far(0) = 7; } //!\n{{|kpl_team_barrier();}}\nown(0) = far(0); //!", "scratch 'far'" },
  { "a count that is read too soon", [[
      KPL_SINGLE { far(0) = 0; }
      kpl_team_barrier();
      kpl_atomic_add(&far(0), 1); //!
      {{|kpl_team_barrier();}}
      KPL_SINGLE { y(league_rank) = far(0) / team_size; } //!]], "scratch 'far'" },
  { "every member's update", "{{|KPL_SINGLE}} y(league_rank) += 1; //!", "view 'y' at (0)", "KPL_TEAM_REDUCE" },
  { "a barrier between teams",
    "KPL_SINGLE { x(league_rank) = 1; } //!\nkpl_team_barrier();\nown(0) = x({{2 - |}}league_rank); //!",
    "league_rank 2", "league_rank 0" },
  { "a team's reduction after its loop", [[
      KPL_TEAM_FOR(j, 0, n) { t(league_rank, j) = j; } //!
      {{|kpl_team_barrier();}}
      KPL_TEAM_REDUCE(sum, plus, j, 1, n) { sum += t(league_rank, j); } //!
      y(league_rank) = sum;]], "view 't'" },
  { "a team's algorithm after its loop", [[
      KPL_TEAM_FOR(j, 0, n) { t(league_rank, n - 1 - j) = j; } //!
      {{|kpl_team_barrier();}}
      y(league_rank) = kpl_team_count(kpl_slice(t, league_rank, KPL_ALL), 3); //!]], "view 't'" },
  { "a sort by every member", "kpl_{{|team_}}reverse(kpl_slice(m, league_rank, KPL_ALL)); //!", "view 'm'" },
  { "scratch that the last team wrote",
    "KPL_SINGLE { if ({{league_rank == 0|true}}) far(1) = 1; }\nkpl_team_barrier();\nown(0) = far(1); //!",
    "scratch 'far' at (1)", "nothing has written", "league_rank 1" },
  { "a member's scratch that only one wrote", "if ({{team_rank == 0|true}}) own(2) = 1;\nown(3) = own(2); //!",
    "scratch 'own' at (2)", "team_rank 1" },
  { "a NaN from a collective", "y(league_rank) = kpl_team_sum(0.0) / {{0.0|1.0}}; //!", "a NaN", "view 'y' at (0)" },
}

local lanes = {
  { "lanes that shift a row", "KPL_TEAM_FOR(r, 0, 8) { KPL_VECTOR_FOR(k, 1, 8) { {{m|t}}(r, k) = m(r, k - 1); } } //!",
    "lane 1 of", "lane 0 of" },
  { "lanes that add to one element",
    "KPL_TEAM_FOR(r, 0, 8) KPL_VECTOR_FOR(k, 0, 8) {{y(r) += k|kpl_atomic_add(&y(r), k)}}; //!", "lane 1 of" },
  { "an update by every lane", "KPL_TEAM_FOR(r, 0, 8) { {{|KPL_MEMBER_SINGLE}} y(r) = y(r) + 1; } //!",
    "KPL_MEMBER_SINGLE" },
  { "a pivot that a lane overwrites", [[
      KPL_TEAM_FOR(r, 0, 8) {
        double pivot = {{|kpl_vector_broadcast}}(m(r, 0){{|, 0}}); //!
        KPL_VECTOR_FOR(k, 0, 8) { m(r, k) /= pivot; } //!
      }]], "view 'm' at (0, 0)", "more than one lane" },
  { "two loops over lanes that start apart", [[
      KPL_TEAM_FOR(r, 0, 8) {
        KPL_VECTOR_FOR(k, 0, 8) { tile(r, k) = k; } //!
        KPL_VECTOR_FOR(k, {{1|0}}, 8) { t(r, k) = tile(r, k); } //!
      }]], "scratch 'tile' at (0, 1)" },
  { "a loop over all threads", [[
      KPL_TEAM_VECTOR_FOR(j, 0, n) { s(j) = j; } //!
      {{|kpl_team_barrier();}}
      KPL_TEAM_VECTOR_FOR(j, 0, n) { y(j) = s(j - j % 2); } //!]], "scratch 's' at (0)", "lane 1 of" },
  { "a store in a reduction over lanes", [[
      KPL_TEAM_FOR(r, 0, 8) {
        KPL_VECTOR_REDUCE(sum, plus, k, 0, 8) { sum += m(r, k); {{m(r, 0) = 0|m(r, k) = 0}}; } //!
        KPL_MEMBER_SINGLE { m(r, 7) = sum; }
      }]], "view 'm' at (0, 0)" },
}

local one_member = {
  { "lanes with no barrier", [[
      KPL_VECTOR_FOR(k, 0, 8) { tile(0, k) = k; } //!
      {{|kpl_team_barrier();}}
      KPL_VECTOR_FOR(k, 0, 8) { t(league_rank, k) = tile(0, 7 - k); } //!]], "scratch 'tile' at (0, 7)", "lane 3 of" },
}

return {
  library = library,
  arguments = arguments,
  groups = {
    { name = "a range", faults = range, policy = N },
    { name = "an mdrange", faults = grid, policy = kpl.mdrange({ 1, 1 }, { 7, 7 }) },
    { name = "a range with a step", faults = stepped, policy = kpl.range(60, 3, { step = -3 }) },
    { name = "a reduction", faults = reduction, policy = N, pattern = "parallel_reduce" },
    { name = "a scan", faults = scan, policy = N, pattern = "parallel_scan" },
    { name = "automatic teams", faults = teams, policy = kpl.team(3) },
    { name = "vector lanes", faults = lanes, policy = kpl.team(1, kpl.AUTO, { vector_length = 4 }) },
    { name = "a team of one", faults = one_member, policy = kpl.team(2, 1, { vector_length = 4 }) },
  },
}
