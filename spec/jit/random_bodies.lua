-- Makes random kernels that are free of races and of undefined behaviour, for random_bodies_spec.lua.
--
--   local kernel = require "spec.jit.random_bodies"(seed, on_gpu)
--
-- Compiling is what costs, so a kernel holds several bodies, one after another. Each has an output of its own, and
-- touches only its item's element there. The inputs are shared, and never written:
--
--   x, u        an int and a double view of the policy's rank, with a halo of 2
--   t, q, p, s  tables of ints, doubles and rows of three ints, which any whole value may index; and a shorter one
--   n, a, c     an int64, a double, and the constant 4
--   w, f, cfg   a list of three numbers, a list of two tables, and a record of `gain`, `steps` and a table `v`
--   m           8 rows of doubles, with a column for each index of the policy's last dimension
--   lo, hi      the ends of the policy's first dimension
--
-- The grammar is lists of templates, in which $W, $C and the rest stand for what `symbols` makes. Every whole value is
-- from 0 to 1023, so nothing overflows. Real values grow only by sums. No expression has a side effect, unless its
-- template orders it. A statement mixes what it computes into the variable `h`, which the body stores.

local new_random = require "spec.support.random"

local LIBRARY = [[
#define SAME(v) v
#define JOIN(u, v) u ## v
#define FIRST(v, ...) (v)
#define APPLY(g, ...) g(__VA_ARGS__)
#define MIX(to, v) to = (to * 31 + (v)) % 1021
#define SET(to, v) do { to = v; } while (0)
#define UNLESS(test) if (!(test))
#define EACH(j, end) for (int j = 0; j < end; j++)
#define LEVEL 2
enum { RED, GREEN = 5, BLUE };
typedef struct pair { int one, two[2]; } pair;
static const int PRIMES[4] = {2, 3, 5, 7};
static inline int blend(int v, int k) { return (v * 7 + k) & 1023; }
static int digits(int v) { int sum = 0; for (; v; v /= 10) sum += v % 10; return sum; }
static void bump(int *v) { *v = (*v + 1) & 1023; }
static void advance(int64_t *v, int64_t by) { *v += by; }
static int peek(kpl_ref1_int32 table, int64_t at) { return kpl_at(table, at); }
]]

local WHOLE_TYPES = { "int", "int", "unsigned", "int64_t", "uint64_t", "short", "uint16_t", "size_t" }
local COUNTER_TYPES = { "int", "int", "int64_t", "long", "unsigned", "size_t" }
local OUTPUT_TYPES = { "int32", "int32", "int64", "float", "double", "double", "int16" }

-- ---- The grammar ----

-- A template that is a table is used only where the scope has its `needs`.
local function only(needs, template) return { needs = needs, template } end

local WHOLE_LEAVES = {
  "$K", "$K", "$v", "$v", "$v", "GREEN", "BLUE", "LEVEL", "'a'", "sizeof('a')", "sizeof($v < 3)", "PRIMES[$v & 3]",
  only("body", "x($J)"), only("body", "x($J)"), only("body", "x($J)"), only("body", "($i & 1023)"),
  only("body", "n"), only("body", "c"), only("body", "cfg.steps"), only("body", "(int)w[$v % 3]"),
  only("body", "t($v)"), only("body", "f[$v & 1]($K)"), only("body", "cfg . v($v)"), only("body", "kpl_len(f)"),
  only("body", "peek(kpl_ref(t), $v)"), only("body", "sizeof x($F)"), only("body", "(c > 4 ? x($F) : 9)"),
  only("body", "($i + 5 < hi ? x($G) : 1)"), only("body", "($i < hi - 5 && x($G) > 500)"),
  only("body", "($i + 5 >= hi || x($G) > 500)"), only("body", "(&x($J))[0]"),
  only("prefix", "((int64_t)acc & 1023)"),
}

local COUNTED_READS = {
  "t($j)", "t($j)", "t($j + 1)", "t(2 + $j)", "p($j, 0)", "p($j, 2)", "p($j + 1, 1)", "p($j, c - 3)", "p($j, $v % 3)",
  "t($j / 2)", "t(2 * $j - $j)", "t((int)$j)", "t((uint8_t)$j)", "t(1030 - $j)", "cfg.v($j)", "f[1]($j)", "($j & 1023)",
  "($j < kpl_size(s) ? s($j) : 3)", "t(t($j))", "(q($j) < 0.5)", "SAME(t)(SAME($j))", "t($j + ($i & 1))",
}

local WHOLES = {
  "(($W + $W) & 1023)", "(($W - $W) & 1023)", "($W * $W % 1021)", "($W ^ $W)", "($W / ($W + 1))", "($W >> ($W & 3))",
  "(~$W & 1023)", "($C ? $W : $W)", "($C)", "(uint8_t)$W", "kpl_min((int)$W, (int)$W)", "abs((int)$W - 512)",
  "blend($W, $W)", "digits($W)", "APPLY(blend, $W, $K)", "FIRST($W, no such, thing)", "JOIN(ble, nd)($W, 1)",
  "((void)$W, $W)", only("helpers", "$H($W, $W)"), only("body", "t($W)"),
}

local CONDITIONS = {
  "$W < $W", "$W & 1", "$W % 3 == 0", "!($W & 4)", "$W > 300 && $W < 700", "$W < 200 || $W != $W", "LEVEL > 1", "0",
  "sizeof(int) == 8", "-1 < 1u", "(uint8_t)256", only("reals", "$R < $R"), only("body", "c == 4"),
}

local REALS = {
  "u($J)", "u($J)", "a", "cfg.gain", "w[1]", "q($W)", "(double)$W", "0.1f", "($R + $R)", "($R - $R)", "($R * u($J))",
  "((float)$R * 0.3f)", "($R / (1 + fabs($R)))", "sqrt(fabs($R))", "($C ? $R : $R)", "floor($R * 7)",
}

local SIMPLE_STATEMENTS = {
  "MIX(h, $W);", "MIX(h, $W);", "h ^= $W;", "$V = $W;", "SET($V, $W);", "if ($C) bump(&h);",
  only("writes", "$O"), only("writes", "$O"), only("counter", "MIX(h, $T);"), only("counter", "MIX(h, $T);"),
  only("counter", "if ($C) continue;"), only("reals", "r = r * 0.5 + $R;"), only("reads", "MIX(h, $B);"),
}

local STATEMENTS = {
  "if ($C) { $S }", "if ($C) { $S } else { $S }", "UNLESS($C) { $S }", "$D", "$D", "$D",
  "switch ($W & 3) { case 0: { $S } case RED + 1: { $S } break; default: h ^= 5; }",
  "do { if ($C) break; $S } while (0);",
  "{ int *$N = &h; { $S } *$N ^= 9; }",
  "{ pair $N = {(int)$W, {1, 2}}, *$Np = &$N; $Np->two[h & 1] = $W; MIX(h, $N.one + $N.two[1]); }",
  "{ enum { $N = $K, $Nb }; typedef short $Nt; $Nt $Nv[2] = {$N, $Nb}; MIX(h, $Nv[h & 1]); }",
  "{ auto $N = $W < $W; $N += 2; MIX(h, $N + sizeof $N); }",
  "\n#define $N(term) (((term) + $W) & 1023)\nMIX(h, $N($N($K)));\n#undef $N\n",
  "\n#if LEVEL * 2 > $K % 8 && defined(MIX)\n$S\n#else\n$S\n#endif\n",
  "{ int $N = $W;\n#define $N ($N / 2)\nMIX(h, SAME($N)); }",
  only("body", "{ int $N = t((h ^= 3, $K)); MIX(h, $N); }"),
  only("body", "KPL_UNROLL for (int $N = 0; $N < 3; $N++) MIX(h, p($W, $N));"),
  only("body", "switch (c) { case 5: h = x($F); }"),
  only("jumps", "{ if ($C) goto $N; { $S } $N:; }"),
  only("returns", "if ($W % 16 == 3) return;"),
  only("returns", "switch ($W & 15) { case 0: if (0) { case 3: return; } }"),
  only("loops", "for (int $N = $W % 4; $N > 0; $N--) { $S }"),
  only("loops", "for (int $N = 0; $N < c - 4; $N++) h = x($F);"),
  only("counter", "for (int $N = 0; $N < 3; $N++) MIX(h, p($j, $N));"),
  only("counter", "{ const int $N = $j + 1; MIX(h, t($N)); }"),
  only("counter", "{ __typeof__($j) $N = $j; $N /= 2; MIX(h, t($N)); }"),
  only("counter", "{ int $N = t($j + (h ^= 3, 0)); MIX(h, $N); }"),
  only("counter", "{ const int $N = $W; { const int $j = $N; MIX(h, t($j)); } }"),
}

-- Stores that leave a view fit to be streamed; and those that do not.
local PLAIN_STORES = {
  "$Y($I) = $E;", "$Y($I) = $E;", "SET($Y($I), $E);", "($Y($I)) = $E;", "if ($C) $Y($I) = $E;", "h = $Y($I) = $W;",
  "$C ? ($Y($I) = $W) : 0;",
}
local OTHER_STORES = {
  "$Y($I) += $W;", "$Y($I)++;", "*&$Y($I) = $E;", "{ auto $N = &$Y($I); $Y($I) = $W; *$N += 1; }",
  "kpl_at(kpl_ref($Y), $I) = $E;", only("alias", "$Z = $E;"), only("alias", "{ $Y($I) = $W; $Z += 2; $Y($I) += 1; }"),
}
local READS_BACK = { "$Y($I)", "kpl_at(kpl_ref($Y), $I)", only("alias", "$Z"), only("alias", "$Z") }

-- Ways to spell the index @.
local INDICES = { "@", "@", "@", "@", "@ + 0", "1 + @ - 1", "(int)@", "2 * @ - @", "SAME(@)", "-(-@)", "@ + c - 4" }

-- Loops that a GPU may stage. $L is the statement, $A a start, and $U a bound that is the same for every item.
local LOOPS = {
  "for ($X $j = $A; $j < $U; $j++) { $L }", "for ($X $j = $A; $j < $U; ++$j) { $L }",
  "for ($X $j = $A; $U >= $j; $j += 1) { $L }", "for ($X $j = 0; $j != n; $j = $j + 1) { $L }",
  "$X $j; for ($j = $A; $j <= $U; $j++) { $L } MIX(h, $j);", "const $X $N = $U; EACH($j, $N) { $L }",
  "for ($X $j = $A, $N = $U; $j < $N; $j++) { $L }", "if (c == 4) EACH($j, $U) { $L } else h = 0;",
  "EACH($j, $U) switch ($W & 1) { case 0: break; default: { $L } }", "EACH($j, w[0]) if ($C) MIX(h, $T);",
}

-- Loops that look much the same, but in which items may part ways.
local UNEVEN_LOOPS = {
  "EACH($j, $U + ($i & 1) * 200) { $L }", "for (int $j = $i & 3; $j < $U; $j++) { $L }",
  "EACH($j, $U) { if ($j > 200 + h) break; $L }", "EACH($j, $U) { $j += h & 1; $L }",
  "EACH($j, $U) { if (h & 1) bump(&$j); $L }", "if ($i % 3) EACH($j, $U) { $L }",
  "int64_t $N = $U; if ($i & 1) $N -= 100; EACH($j, $N) { $L }",
  "int64_t $N = $U; advance(&$N, -($i & 255)); EACH($j, $N) { $L }",
  "int $N = $U; EACH($j, $N) { $N -= h & 1; $L }", "const int $N = x($J) / 2, $Nb = $N + 9; EACH($j, $Nb) { $L }",
  "int $N[1] = {300}; $N[0] += $i & 255; EACH($j, $N[0]) { $L }",
  "pair $N = {300}; $N.one += $i & 255; EACH($j, $N.one) { $L }",
  "int $j, *$N = &$j; for ($j = 0; $j < $U; $j++) { *$N += h & 1; $L }",
  "for (int $j = 0, $N = $j += $i & 3; $j < $U; $j++) { $L }", "for (int $j = 0; $j < $U; $j += 2) { $L }",
  "for (int $j = 0; $j < $U; $j++, h ^= 1) { $L }", "for (int $j = 0; $j < $U && h != 7; $j++) { $L }",
  "EACH($N, ($i & 1) + 1) EACH($j, $U) { $L }", "switch ($i & 1) { case 1: EACH($j, $U) { $L } }",
  "do { if ($i & 1) break; EACH($j, $U) { $L } } while (0);", "EACH($j, blend($i & 255, 0) / 2) { $L }",
  "const int $N = $i & 511; { const int n = $N; EACH($j, n) MIX(h, t($j)); }",
  only("jumps", "EACH($j, $U) { if (h == 7) goto $N; $L } $N:;"),
  only("returns", "EACH($j, $U) { if (h == 7 && $i % 5 == 0) return; $L }"),
}

-- Statements for the top of a body whose items a CPU may take through their loops together; and those for inside the
-- loops. One pointer would stop that, so they have a grammar of their own. $M is an element of `m`.
local JAMMED = {
  "for ($X $j = $A; $j < $U; $j++) r = r * 0.5 + $M;", "for ($X $j = $A; $j < $U; $j++) { $Q r += $M; $Q }",
  "for (int $j = $U; $j > 0; $j -= 3) { double $N = r * q($j); $Q r = $N + $M; }",
  "for (int $j = 0, $N = $U; $j < $N; $j++, $N--) { $Q r -= $M * $N; }",
  "EACH($N, n / 100) EACH($j, $U) { r += $M + $N; $Q }",
  "EACH($N, n / 100) { double $Nb = h; EACH($j, $U - $N) { $Nb += $M; } r += $Nb; MIX(h, $N); }",
  "EACH($N, n / 100) if (h & 1) EACH($j, $U) r += $M; else r += $N;",
  "EACH($N, 3) EACH($j, $U) r += $M * $N;", "if (h & 2) { EACH($j, $U) { $Q } } else r += 1;",
  "EACH($j, $U + (h & 3)) { r += $M; }", "EACH($j, $U) { if (r > 40) break; r += $M; }",
  "EACH($j, $U) { if (h & 1) continue; r += $M; $Q }", "EACH($j, $U) { $j += h & 1; r += $M; }",
  "const $X $N = $U; EACH($j, $N) r += $M;", "int $N = $U; $N -= h & 7; EACH($j, $N) r += $M;",
  "int $N = 3, $Nb = $N + h; float $Nc; $Nc = r; EACH($j, $U) $Nc += $M * $Nb; r += $Nc + $N;",
  "short $N = sizeof $N + h; __typeof__($N) $Nb = $N; EACH($j, $U) { $Nb += t($j); r += $M; } h ^= $Nb & 1023;",
  "double $N[2] = {r, 1}; EACH($j, $U) $N[1] += $M; r += $N[0] + $N[1];",
  "auto $N = r; EACH($j, $U) { const double r = $M; $N += r; } r += $N;",
  "int $N; for ($N = 0; $N < $U; $N++) r += q($N); MIX(h, $N);",
  "EACH($j, $U) $Y($I) = (r += $M) < 9;", "$Y($I) = h; EACH($j, $U) { r += $M * ((int)$Y($I) & 3); $Y($I) = t($j); }",
  "for (int $j = $U - 1; $j >= 0; $j--) r = q($j + 1) + r / (2 + $M);",
  "{ EACH($j, $U) r += $M; }", "while (h > 500) h -= t(h) / 2 + 1;", "MIX(h, x($J));", "r += u($J) * a;",
}
local INSIDE_JAMMED = {
  "", "", "MIX(h, t($j));", "if (h & 4) r += u($J);", "h ^= p($j, 1) + 0 * ($i & 1);",
  "for (int $N = 0; $N < 3; $N++) MIX(h, p($j, $N));", "switch (h & 3) { case 0: r += 1; break; default: h ^= 5; }",
  "{ int $N[3]; EACH($Nb, 3) $N[$Nb] = p($j, $Nb) + h; h = ($N[0] ^ $N[2]) & 1023; }",
  "const int $N = t($j); MIX(h, $N + blend($N, h));", "const float $N = r; r = $N / 3;", "SET(h, (h + $i) & 1023);",
}

-- Short loops, which are unrolled.
local STENCILS = {
  "for (int $N = -2; $N <= 2; $N++) r += u($J) * $N;", "for (int $N = 3; $N > 0; $N--) MIX(h, x($J) + $N);",
  "EACH($N, 3) for (int $Nb = $N; $Nb < 3; $Nb++) r = r * 0.5 + w[$Nb];",
}

-- Ways to add to a histogram that a GPU's threads may share; and ways that they may not.
local BINS = {
  "@[$W % 100] += (int)$W;", "@[$W & 63]++;", "if ($C) @[$W % 100] -= (short)$W;", "--@[99];",
  "SET(h, $W); @[h % 100] += h * 4000000ll;", "for (int $N = 0; $N < 3; $N++) @[$N + $W % 50] += $N;",
}
local STRAY_BINS = { "@[$W % 100] = $W;", "h = ++@[$W % 100] & 1023;", "@[$W % 100] ^= $W;", "@[7] = @[8] + 1;" }

local STARTS = { "0", "0", "0", "1", "c", "n % 7" }
local BOUNDS = { "n", "300", "kpl_size(s)", "kpl_extent(s, 0)", "cfg.steps", "n - 1", "(260 + t(3) / 4)", "64 * c" }

-- `folds` keep to the reducer, so that integers may join in any order. `strays` do not, and only a reduction has them.
local SUMS = {
  "@ += (int)$W;", "@ = @ + (int)$W;", "@ -= (short)$W;", "@++;", "if ($C) @ += (uint8_t)$W;", "@ = (int64_t)$W + @;",
  "SET(@, @ + (int)$W - 7);",
}
local STRAY_SUMS = {
  "@ += (int)$W * 0.37 - 100;", "@ = @ / 2 + (int)$W;", "@ ^= $W;", "if (@ < 5000) @ += $W;", "@ += @ & 1;",
  "@ = (int)$W - @;", "h = (@ += 3) & 1023;", "{ auto $N = &@; *$N /= 2; }", "if ($C) @ = $W;",
  "@ = (short)(@ + $W * 40);",
}
local LEAST = {
  "@ = kpl_min(@, (int)$W);", "{ const int $N = $W; if ($N < @) @ = $N; }", "{ int $N = $W; @ = @ < $N ? @ : $N; }",
}
local REDUCERS = {
  { "sum", "int32", folds = SUMS, strays = STRAY_SUMS },
  { "sum", "int64", folds = SUMS, strays = STRAY_SUMS },
  { "sum", "uint32", folds = SUMS, strays = { "@ = @ * 3 + $W;", "@ += @ >> 3;", "@ = $W - @;" } },
  { "min", "int32", folds = LEAST, strays = { "{ int $N = $W; if ($N < @) @ = $N + 9; }", "if (@ < 900) @ += 1;" } },
  { "bor", "uint32", folds = { "@ |= 1u << $W % 32;", "@ = @ | $W;" }, strays = { "@ ^= $W;", "@ = @ << 1 | $W;" } },
  { "sum", "double", folds = { "@ += $R;", "@ = @ + $R;", "if ($C) @ -= $R;" }, strays = { "@ = @ * 0.5 + $R;" } },
  { "sum", "float", folds = { "@ += $R;", "@ += (float)$R;" }, strays = { "if (@ < 900) @ += $R;" } },
  { "max", "double", folds = { "@ = kpl_max(@, (double)$R);" }, strays = { "if ($C) @ = $R;" } },
}

-- ---- Expanding it ----

--- A scope says what the code at some place may use. An inner one inherits from the outer.
local function inner(scope, changes) return setmetatable(changes, { __index = scope }) end

local function with(list, item)
  local longer = { item }
  for n, old in ipairs(list) do longer[n + 1] = old end
  return longer
end

local function fresh_name(scope)
  scope.kernel.names = scope.kernel.names + 1
  return "v" .. scope.kernel.names .. "_"
end

local symbols = {}

--- $N is one new name throughout the template.
local function expand(scope, template)
  local below, name = inner(scope, { depth = scope.depth - 1 }), fresh_name(scope)
  return (template:gsub("%$(%a)", function(letter) return letter == "N" and name or symbols[letter](below) end))
end

local function pick(scope, templates)
  while true do
    local template = scope.random:pick(templates)
    if type(template) == "string" then return template end
    if scope[template.needs] then return template[1] end
  end
end

local function choose(scope, templates) return expand(scope, pick(scope, templates)) end

--- The item's indices, each moved by `shift(d)`.
local function indices(scope, shift)
  local list = {}
  for d, index in ipairs(scope.indices) do
    local by = shift(d)
    list[d] = scope.random:pick(INDICES):gsub("@", index) .. (by == 0 and "" or (" + %d"):format(by))
  end
  return table.concat(list, ", ")
end

local function in_first_dimension(by)
  return function(d) return d == 1 and by or 0 end
end

function symbols.K(scope) return tostring(scope.random:integer(0, 1000)) end
function symbols.v(scope) return scope.random:pick(scope.values) end
function symbols.V(scope) return scope.random:pick(scope.variables) end
function symbols.H(scope) return scope.random:pick(scope.helpers) end
function symbols.i(scope) return scope.indices[1] end
function symbols.j(scope) return scope.counter end
function symbols.X(scope) return scope.random:pick(COUNTER_TYPES) end
function symbols.A(scope) return scope.random:pick(STARTS) end
function symbols.U(scope) return scope.random:pick(BOUNDS) end
function symbols.T(scope) return choose(scope, COUNTED_READS) end
function symbols.C(scope) return "(" .. choose(scope, CONDITIONS) .. ")" end

-- The item's own place; one within the halo; one beyond it, for behind a guard; and one that must never be read.
function symbols.I(scope) return indices(scope, in_first_dimension(0)) end
function symbols.J(scope) return indices(scope, function() return scope.random:pick { 0, 0, 0, -2, -1, 1, 2 } end) end
function symbols.G(scope) return indices(scope, in_first_dimension(5)) end
function symbols.F(scope) return indices(scope, in_first_dimension(1000000)) end

function symbols.W(scope)
  if scope.counter and scope.random:chance(0.4) then return symbols.T(scope) end
  return choose(scope, scope.depth > 0 and scope.random:chance(0.5) and WHOLES or WHOLE_LEAVES)
end

function symbols.R(scope)
  if scope.depth <= 0 then return expand(scope, REALS[scope.random:integer(1, 5)]) end
  return choose(scope, REALS)
end

-- The output; its other name; what is stored there; a store; and a whole value that is read back.
function symbols.Y(scope) return scope.output.name end
function symbols.Z(scope)
  local output = scope.output
  return ("%s(%s)"):format(output.other, indices(scope, in_first_dimension(output.alias == "shifted" and -1 or 0)))
end
function symbols.E(scope)
  local is_real = scope.reals and (scope.output.type == "float" or scope.output.type == "double")
  return expand(scope, is_real and "r + h + $R" or "h ^ $W")
end
function symbols.O(scope)
  local may_read = scope.reads and not scope.output.is_read_by_alias
  return choose(scope, may_read and scope.random:chance(0.6) and OTHER_STORES or PLAIN_STORES)
end
function symbols.B(scope)
  return "((int64_t)" .. choose(scope, scope.output.is_read_by_alias and { "$Z" } or READS_BACK) .. " & 1023)"
end

function symbols.S(scope)
  local list = {}
  for n = 1, scope.random:integer(1, scope.length) do
    list[n] = choose(scope, scope.depth > 0 and scope.random:chance(0.6) and STATEMENTS or SIMPLE_STATEMENTS)
  end
  return table.concat(list, " ")
end

--- A declaration, and statements in its scope. It may hide an index, an argument or a name of the library.
function symbols.D(scope)
  local random, value = scope.random, fresh_name(scope)
  local name = scope.body and random:pick { "i", "i", "a", "GREEN", "y0", "unused" } or "k"
  if random:chance(0.4) then name = fresh_name(scope) end
  local head = ("const int %s = %s;"):format(value, symbols.W(scope))
  local below = inner(scope, { values = with(scope.values, name), variables = with(scope.variables, name) })
  if name == scope.indices[1] then
    below.indices = { fresh_name(scope), scope.indices[2], scope.indices[3] }
    head = ("%s const %s %s = i;"):format(head, random:pick { "int", "int64_t" }, below.indices[1])
  end
  local statements = symbols.S(below)
  return ("{ %s { %s %s = %s; { %s } MIX(h, %s); } }"):format(
    head, name == "a" and "int" or random:pick(WHOLE_TYPES), name, value, statements, name)
end

function symbols.L(scope)
  local below = inner(scope, { depth = scope.random:integer(0, 2), length = 1, jumps = false, returns = false,
    loops = false, writes = scope.writes and not scope.reads })
  return choose(below, { "MIX(h, $T);", "MIX(h, $T); $S", "MIX(h, t($j) + $T);", "h ^= p($j, 1); $S" })
end

function symbols.M(scope)
  return expand(scope, scope.random:chance(0.75) and scope.across or "q($j)")
end
function symbols.Q(scope) return choose(scope, INSIDE_JAMMED) end

-- ---- Bodies ----

local function make_output(scope, number)
  local random = scope.random
  local output = { name = "out" .. number, type = random:pick(OUTPUT_TYPES) }
  output.is_read = random:chance(scope.style.reads or 0.5)
  output.alias = output.is_read and random:pick { false, "same", "shifted", "listed", "recorded" }
  -- Then only the overlap says that the output is read.
  output.is_read_by_alias = output.alias and random:chance(0.5)
  local others = { listed = "also%d[1]", recorded = "also%d.v" }
  output.other = (others[output.alias] or "also%d"):format(number)
  return output
end

local function make_loop(scope, is_even)
  return "{ " .. choose(inner(scope, { counter = fresh_name(scope) }), is_even and LOOPS or UNEVEN_LOOPS) .. " }"
end

local function make_fold(scope, may_stray)
  local kernel = scope.kernel
  local field = scope.random:integer(1, #kernel.reducers)
  local reducer = kernel.reducers[field]
  local template = scope.random:pick(may_stray and reducer.strays or reducer.folds)
  return expand(scope, (template:gsub("@", #kernel.reducers > 1 and "acc.part" .. field or "acc")))
end

--- A scan's body runs more than once, so it keeps away from its output until the final run.
local function make_scan(scope)
  local before = inner(scope, { writes = false, reads = false })
  local type = #scope.kernel.reducers == 1 and scope.kernel.reducers[1][2]
  local final = inner(scope, { prefix = type and type:find "int", returns = false })
  local keeps = scope.reals and type and scope.kernel.reducers[1][1] == "sum" and "r = acc; " or ""
  local store = expand(final, "if (final) { " .. keeps .. "{ $S } $Y($I) = $E; }")
  local work, fold = symbols.S(before), make_fold(before, false)
  -- What the final run leaves in `acc` is dropped.
  if scope.random:chance(0.1) then store = store .. " if (final) { " .. make_fold(before, false) .. " }" end
  if scope.returns and scope.random:chance(0.3) then store = store .. " if (final) return;" end
  if scope.random:chance(0.5) then return work .. "\n" .. fold .. "\n" .. store end
  -- What the final run changes must not reach the fold.
  return work .. "\n{ const int start = h; { int h = start; " .. store .. " } }\n" .. fold
end

-- Ways to give a body the mirror image of its index, under the name `i`.
local MIRRORS = {
  "const int64_t $N = lo + hi - 1 - i; { const int64_t i = $N;",
  "int64_t $N = i; advance(&$N, lo + hi - 1 - 2 * i); { const int64_t i = $N;",
  "int64_t $N = i; $N = lo + hi - 1 - $N; { const int i = $N;",
}

local function make_jammed_body(scope)
  local output = { name = "out1", type = scope.random:pick { "double", "float", "int32" } }
  local across = ("m($j & 7, %s)"):format(scope.indices[#scope.indices])
  scope = inner(scope, { output = output, across = across })
  local lines = { expand(scope, "int h = x($I); double r = u($J);") }
  for n = 1, scope.random:integer(1, 5) do
    local templates = not scope.loops and STENCILS or n == 1 and { JAMMED[1], JAMMED[2] } or JAMMED
    lines[n + 1] = choose(inner(scope, { counter = fresh_name(scope) }), templates)
  end
  local place = table.concat(scope.indices, ", ")
  output.code = ("%s\nout1(%s) = r / (1 + fabs(r)) + h;\n"):format(table.concat(lines, "\n"), place)
  return output
end

local function make_body(scope, number)
  local random, style, kernel = scope.random, scope.style, scope.kernel
  local output = make_output(scope, number)
  local is_last = number == style.bodies
  scope = inner(scope, { output = output, writes = true, reads = output.is_read, alias = output.alias,
    returns = (is_last and not style.loops) or scope.returns })
  local lines = { random:chance(0.15) and choose(scope, MIRRORS) or "{" }
  local function add(line) lines[#lines + 1] = line end
  add(expand(scope, scope.reals and "int h = x($I); double r = u($J);" or "int h = x($I);"))
  if style.pattern == "scan" then
    add(make_scan(scope))
  else
    if style.length > 0 then add(symbols.S(inner(scope, { length = style.length }))) end
    -- Only the first loop that can be staged is, so the others come before it.
    if style.loops then add(make_loop(scope, number >= style.bodies - 1)) end
    if style.pattern == "reduce" then add(make_fold(scope, number == kernel.stray)) end
    if output.is_read then add(expand(scope, "$O MIX(h, $B);")) end
    add(expand(scope, random:chance(0.85) and "$Y($I) = $E;" or "$O"))
  end
  output.code = "{ " .. table.concat(lines, "\n") .. " } }\n"
  return output
end

-- ---- Kernels ----

-- Seeds take these in turn. Each aims at an optimisation: `large` at streaming, `loops` at staging, `fast` at
-- unrolling, `jammed` at interleaved items and a GPU's small blocks, `bins` at shared accumulators, and short bodies
-- at batches. Fast maths may round differently, so it gets no real numbers.
local CPU_STYLES = {
  { pattern = "for", bodies = 16, length = 1, large = true, reads = 0.35 },
  { pattern = "reduce", bodies = 24, length = 1, ranks = { 1, 1, 2 } },
  { pattern = "for", bodies = 8, length = 1, depth = 2, large = true, reads = 0.35, ranks = { 2, 2, 3 } },
  { pattern = "for", bodies = 12, length = 1, loops = true },
  { pattern = "scan", bodies = 6, length = 1, depth = 2, large = true, reads = 0.35 },
  { pattern = "for", bodies = 16, length = 1, large = true, reads = 0.35 },
  { pattern = "reduce", bodies = 24, length = 1 },
  { pattern = "for", bodies = 14, length = 2, ranks = { 1, 2, 3 } },
  { pattern = "for", bodies = 1, loops = true, jammed = true, ranks = { 1, 1, 2 } },
  { pattern = "for", bodies = 1, large = true, jammed = true, ranks = { 1, 2, 3 } },
  { pattern = "for", bodies = 1, loops = true, jammed = true, ranks = { 1, 2, 3 } },
}
local GPU_STYLES = {
  { pattern = "reduce", bodies = 3, length = 1, ranks = { 1, 1, 2 }, bins = true },
  { pattern = "for", bodies = 12, length = 1, loops = true },
  { pattern = "for", bodies = 3, length = 0, depth = 1, reads = 0.3, ranks = { 1, 2, 3 } },
  { pattern = "for", bodies = 5, length = 1, loops = true, fast = true },
  { pattern = "reduce", bodies = 10, length = 2, ranks = { 1, 1, 2 } },
  { pattern = "for", bodies = 12, length = 1, loops = true },
  { pattern = "for", bodies = 16, length = 2, ranks = { 1, 2, 3 } },
  { pattern = "scan", bodies = 6, length = 1 },
  { pattern = "reduce", bodies = 2, length = 0, depth = 1, reads = 0.3 },
  { pattern = "for", bodies = 1, loops = true, jammed = true },
}

local function make_extents(random, style)
  local rank = random:pick(style.ranks or { 1 })
  local function about(least) return random:integer(least, least + math.floor(least / 8)) end
  if style.large then
    return ({ { about(66000) }, { about(260), about(260) }, { about(24), about(24), about(120) } })[rank]
  end
  if rank > 1 then return rank == 2 and { about(17), about(35) } or { about(9), about(5), about(19) } end
  return { style.loops and random:integer(100, 600) or random:integer(1000, 5000) }
end

local function make_helpers(scope)
  local names, code = {}, {}
  for n = 1, 3 do
    local within = inner(scope, { helpers = n > 1 and names, values = { "h", "k" }, jumps = true, indices = {} })
    code[n] = expand(within, "static int helper" .. n .. "(int h, int k) { { $S } return $W; }\n")
    names[n] = "helper" .. n
  end
  return names, table.concat(code)
end

---@return table kernel its `pattern`, `extents`, `reducers`, `libraries`, and `bodies`, each with its output
return function(seed, on_gpu)
  local random, styles = new_random(seed * 7919), on_gpu and GPU_STYLES or CPU_STYLES
  local style = styles[(seed - 1) % #styles + 1]
  local kernel = { pattern = style.pattern, is_large = style.large, is_fast = style.fast, random = random, names = 0,
    extents = make_extents(random, style), reducers = {}, bodies = {} }
  for n = 1, style.pattern == "for" and 0 or random:pick { 1, 1, 1, 2 } do
    kernel.reducers[n] = random:pick(REDUCERS)
  end
  if style.bins then
    local bin_type = random:pick { "int32", "uint32", "int64" }
    kernel.reducers = { { "sum", bin_type, bins = 100, folds = BINS, strays = STRAY_BINS } }
  end
  kernel.stray = random:chance(style.bins and 0.2 or 0.5) and random:integer(1, style.bodies)

  local scope = { kernel = kernel, style = style, random = random, depth = style.depth or 3, length = 2,
    values = { "h" }, variables = { "h" } }
  local helpers, code = make_helpers(scope)
  kernel.libraries = { LIBRARY, code }
  -- One jump spoils streaming and staging for all the bodies, so few kernels have any.
  scope = inner(scope, { body = true, helpers = helpers, reals = not style.fast, loops = style.loops,
    jumps = random:chance(0.08), returns = random:chance(0.08), indices = {} })
  for d = 1, #kernel.extents do scope.indices[d] = ({ "i", "j", "k" })[d] end
  local make = style.jammed and make_jammed_body or make_body
  for number = 1, style.bodies do kernel.bodies[number] = make(scope, number) end
  return kernel
end
