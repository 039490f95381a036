---@meta _
-- Algorithms, for editors and help().

---@class kpl
local kpl = {}

---@class kpl.System

--- Overrides algorithms by name, and leaves the rest to `base`, a space or another system.
---
---     local loud = kpl.system { sort = function(_, view) print "sorting"; return kpl.algo.sort(view) end }
---@param overrides table
---@return kpl.System
function kpl.system(overrides) end

--- An alias of a view whose algorithms go to a system.
---
---     kpl.algo.count(kpl.retag(v, loud), 0)
---@param view kpl.View
---@param system kpl.System?
---@return kpl.View
function kpl.retag(view, system) end

--- Views have rank 1. A predicate or operation is a C expression over x, and y if it takes two; a last table binds more
--- names for it. A space or a system may come first.
---@class kpl.algo
local algo = {}

--- Whether the predicate holds for all elements, for any, or for none.
---
---     kpl.algo.all_of(v, "x > 0")
---@return boolean
function algo.all_of(view, predicate, ...) end
algo.any_of, algo.none_of = algo.all_of, algo.all_of

--- How many elements equal the value.
---
---     kpl.algo.count(v, 0)
---@return integer
function algo.count(view, value, ...) end

--- How many elements the predicate holds for.
---
---     kpl.algo.count_if(v, "x > t", { t = 0.5 })
---@return integer
function algo.count_if(view, predicate, ...) end

--- The index of the first element that equals the value, or nil.
---
---     kpl.algo.find(v, 7)
---@return integer?
function algo.find(view, value, ...) end

--- The first index where the predicate holds (find_if) or fails (find_if_not), or nil.
---
---     kpl.algo.find_if(v, "x < 0")
---@return integer?
function algo.find_if(view, predicate, ...) end
algo.find_if_not = algo.find_if

--- Where another view's elements occur in a row, first (search) or last (find_end), or nil.
---
---     kpl.algo.search(v, w)
---@param equal? any
---@return integer?
function algo.search(view, part, equal, ...) end
algo.find_end = algo.search

--- The first index whose element is among the candidates, or nil.
---
---     kpl.algo.find_first_of(v, w)
---@param equal? any
---@return integer?
function algo.find_first_of(view, candidates, equal, ...) end

--- The first index whose element equals the next, or nil.
---
---     kpl.algo.adjacent_find(v)
---@param equal? any
---@return integer?
function algo.adjacent_find(view, equal, ...) end

--- Where the value first occurs `count` times in a row, or nil.
---
---     kpl.algo.search_n(v, 3, 0)
---@param equal? any
---@return integer?
function algo.search_n(view, count, value, equal, ...) end

--- Whether two views have the same length and elements.
---
---     kpl.algo.equal(v, w, "fabs(x - y) < 1e-9")
---@param equal? any
---@return boolean
function algo.equal(a, b, equal, ...) end

--- The index in each view of their first difference, or nil.
---
---     kpl.algo.mismatch(v, w)
---@param equal? any
---@return integer?, integer?
function algo.mismatch(a, b, equal, ...) end

--- Whether the first view comes before the second in dictionary order.
---
---     kpl.algo.lexicographical_compare(v, w)
---@param less? any
---@return boolean
function algo.lexicographical_compare(a, b, less, ...) end

--- The index of the first least (min_element) or greatest (max_element) element.
---
---     kpl.algo.max_element(v)
---@param less? any
---@return integer?
function algo.min_element(view, less, ...) end
algo.max_element = algo.min_element

--- The indices of the first least element and the last greatest.
---
---     kpl.algo.minmax_element(v)
---@param less? any
---@return integer?, integer?
function algo.minmax_element(view, less, ...) end

--- Whether no element is less than the one before it.
---
---     kpl.algo.is_sorted(v)
---@param less? any
---@return boolean
function algo.is_sorted(view, less, ...) end

--- The end of the sorted part at the start.
---
---     kpl.algo.is_sorted_until(v)
---@param less? any
---@return integer
function algo.is_sorted_until(view, less, ...) end

--- Whether all elements that the predicate holds for come first.
---
---     kpl.algo.is_partitioned(v, "x < 0")
---@return boolean
function algo.is_partitioned(view, predicate, ...) end

--- The end of the part at the start that the predicate holds for.
---
---     kpl.algo.partition_point(v, "x < 0")
---@return integer
function algo.partition_point(view, predicate, ...) end

--- In a sorted view, the first (lower_bound) or last (upper_bound) place where the value could go. With two views in
--- place of the value, it searches for each element of the first, and writes the places to the second.
---
---     kpl.algo.lower_bound(v, 0.5)
---@param less? any
---@return integer
function algo.lower_bound(view, value, less, ...) end
algo.upper_bound = algo.lower_bound

--- Sets every element. The uninitialized form runs a struct's `copy` in place of assignment.
---
---     kpl.algo.fill(v, 1)
function algo.fill(view, value, ...) end
algo.uninitialized_fill = algo.fill

--- Sets the first `count` elements, and returns their end.
---
---     kpl.algo.fill_n(v, 10, 1)
---@return integer
function algo.fill_n(view, count, value, ...) end
algo.uninitialized_fill_n = algo.fill_n

--- Writes first, first + step and so on: by default 0, 1, 2.
---
---     kpl.algo.sequence(v, 10, 2)
---@param first? any
---@param step? any
function algo.sequence(view, first, step, ...) end

--- Evaluates an expression that may assign to x, for each element.
---
---     kpl.algo.for_each(v, "x *= 2")
function algo.for_each(view, change, ...) end

--- As for_each, on the first `count` elements. Returns their end.
---
---     kpl.algo.for_each_n(v, 10, "x *= 2")
---@return integer
function algo.for_each_n(view, count, change, ...) end

--- Sets each element to a fresh value of the expression.
---
---     kpl.algo.generate(v, "kpl_rand_normal(rng)", { rng = kpl.random_pool(1) })
function algo.generate(view, expression, ...) end

--- As generate, on the first `count` elements. Returns their end.
---
---     kpl.algo.generate_n(v, 10, "1")
---@return integer
function algo.generate_n(view, count, expression, ...) end

--- Writes the operation of each x; or, with two inputs, of each x and y. Returns the output's end.
---
---     kpl.algo.transform(v, w, "x * x")
---@return integer
function algo.transform(from, to, operation, ...) end

--- Copies to the start of `to`, and returns the end. The uninitialized form runs a struct's `copy`.
---
---     kpl.algo.copy(v, w)
---@return integer
function algo.copy(from, to, ...) end
algo.move, algo.uninitialized_copy = algo.copy, algo.copy

--- Copies the first `count` elements, and returns the output's end.
---
---     kpl.algo.copy_n(v, 10, w)
---@return integer
function algo.copy_n(from, count, to, ...) end
algo.uninitialized_copy_n = algo.copy_n

--- Copies to the end of `to`, and returns where the copy starts.
---
---     kpl.algo.copy_backward(v, w)
---@return integer
function algo.copy_backward(from, to, ...) end
algo.move_backward = algo.copy_backward

--- Copies the elements that the predicate holds (copy_if) or fails (remove_copy_if) for. Returns the output's end.
---
---     kpl.algo.copy_if(v, w, "x > 0")
---@return integer
function algo.copy_if(from, to, predicate, ...) end
algo.remove_copy_if = algo.copy_if

--- Swaps the elements of two views, and returns the end in the second.
---
---     kpl.algo.swap_ranges(v, w)
---@return integer
function algo.swap_ranges(a, b, ...) end

--- Replaces each element that equals `old`.
---
---     kpl.algo.replace(v, -1, 0)
function algo.replace(view, old, new, ...) end

--- Replaces each element that the predicate holds for.
---
---     kpl.algo.replace_if(v, "x < 0", 0)
function algo.replace_if(view, predicate, new, ...) end

--- As replace, into another view. Returns the output's end.
---
---     kpl.algo.replace_copy(v, w, -1, 0)
---@return integer
function algo.replace_copy(from, to, old, new, ...) end

--- As replace_if, into another view. Returns the output's end.
---
---     kpl.algo.replace_copy_if(v, w, "x < 0", 0)
---@return integer
function algo.replace_copy_if(from, to, predicate, new, ...) end

--- Moves the elements that differ from the value to the front, and returns their end.
---
---     kpl.algo.remove(v, 0)
---@return integer
function algo.remove(view, value, ...) end

--- Moves the elements that the predicate fails for to the front, and returns their end.
---
---     kpl.algo.remove_if(v, "x < 0")
---@return integer
function algo.remove_if(view, predicate, ...) end

--- Copies the elements that differ from the value, and returns the output's end.
---
---     kpl.algo.remove_copy(v, w, 0)
---@return integer
function algo.remove_copy(from, to, value, ...) end

--- Keeps the first of each run of equal elements, and returns their end.
---
---     kpl.algo.unique(v)
---@param equal? any
---@return integer
function algo.unique(view, equal, ...) end

--- As unique, into another view. Returns the output's end.
---
---     kpl.algo.unique_copy(v, w)
---@param equal? any
---@return integer
function algo.unique_copy(from, to, equal, ...) end

--- Reverses the elements.
---
---     kpl.algo.reverse(v)
function algo.reverse(view, ...) end

--- Copies in reverse order, and returns the output's end.
---
---     kpl.algo.reverse_copy(v, w)
---@return integer
function algo.reverse_copy(from, to, ...) end

--- Brings the element at `middle` to the front, and returns where the first one went.
---
---     kpl.algo.rotate(v, 3)
---@return integer
function algo.rotate(view, middle, ...) end

--- As rotate, into another view. Returns the output's end.
---
---     kpl.algo.rotate_copy(v, 3, w)
---@return integer
function algo.rotate_copy(from, middle, to, ...) end

--- Moves the elements by `count` places. Returns their new end (shift_left) or start (shift_right).
---
---     kpl.algo.shift_left(v, 1)
---@return integer
function algo.shift_left(view, count, ...) end
algo.shift_right = algo.shift_left

--- Deals the elements to two views by the predicate, and returns the end of each.
---
---     kpl.algo.partition_copy(v, low, high, "x < 0.5")
---@return integer, integer
function algo.partition_copy(from, to_true, to_false, predicate, ...) end

--- Moves the elements that the predicate holds for to the front, in order, and returns their end.
---
---     kpl.algo.stable_partition(v, "x < 0")
---@return integer
function algo.stable_partition(view, predicate, ...) end

--- Folds the elements, by default into their sum.
---
---     kpl.algo.reduce(v)
---@param first? any
---@param operation? any
---@return any
function algo.reduce(view, first, operation, ...) end

--- Folds the transform of each x; or, with two views, of each x and y, by default into their dot product.
---
---     kpl.algo.transform_reduce(v, 0, "x + y", "x * x")
---@return any
function algo.transform_reduce(view, first, operation, transform, ...) end

--- Prefix folds that include each element, by default sums. Returns the output's end.
---
---     kpl.algo.inclusive_scan(v, w)
---@param operation? any
---@param first? any
---@return integer
function algo.inclusive_scan(from, to, operation, first, ...) end

--- Prefix folds that leave out each element, by default sums. Returns the output's end.
---
---     kpl.algo.exclusive_scan(v, w, 0)
---@param first? any
---@param operation? any
---@return integer
function algo.exclusive_scan(from, to, first, operation, ...) end

--- As inclusive_scan, of the transform of each element.
---
---     kpl.algo.transform_inclusive_scan(v, w, "x + y", "x * x")
---@param first? any
---@return integer
function algo.transform_inclusive_scan(from, to, operation, transform, first, ...) end

--- As exclusive_scan, of the transform of each element.
---
---     kpl.algo.transform_exclusive_scan(v, w, 0, "x + y", "x * x")
---@return integer
function algo.transform_exclusive_scan(from, to, first, operation, transform, ...) end

--- Writes the first element, and then each one less the one before it. Returns the output's end.
---
---     kpl.algo.adjacent_difference(v, w)
---@param operation? any
---@return integer
function algo.adjacent_difference(from, to, operation, ...) end

--- A stable sort, which puts NaN last.
---
---     kpl.algo.sort(v, "x > y")
---@param less? any
function algo.sort(view, less, ...) end

--- Sorts the keys stably, and moves the values with them.
---
---     kpl.algo.sort_by_key(cells, particles)
---@param less? any
function algo.sort_by_key(keys, values, less, ...) end

--- Sets to[n] to from[indices[n]], and returns the output's end.
---
---     kpl.algo.gather(order, v, w)
---@return integer
function algo.gather(indices, from, to, ...) end

--- Sets to[indices[n]] to from[n].
---
---     kpl.algo.scatter(v, order, w)
function algo.scatter(from, indices, to, ...) end

--- Folds the values of each run of equal keys, and returns the end of each output.
---
---     kpl.algo.reduce_by_key(cells, masses, filled, totals)
---@param equal? any
---@param operation? any
---@return integer, integer
function algo.reduce_by_key(keys, values, to_keys, to_values, equal, operation, ...) end
