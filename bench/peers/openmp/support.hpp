// Memory and loops that the OpenMP peer's rows share.
#pragma once

#include "../common/checks.hpp"
#include "../rows/families.hpp"

#include <omp.h>
#include <sys/mman.h>

Rows core_rows(), nbody_rows(), latency_rows(), model_rows(), algorithm_rows();

// The names that rows report: for a loop, and for an algorithm that a library would have.
constexpr const char *hand_written = "OpenMP", *from_library = "OpenMP";

// For the work of one item, where the CUDA peer has the same code.
#define INLINED inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")

template <class Term> double total(int64_t n, Term term) {
  double sum = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : sum)
  for (int64_t i = 0; i < n; i++) sum += term(i);
  return sum;
}

// An array on huge pages, first touched by the threads that will use it.
template <class T> class Array {
public:
  template <class Item> Array(int64_t n, Item item) : count(n) {
    constexpr size_t huge_page = 2 << 20;
    const size_t bytes = (n * sizeof(T) + huge_page - 1) / huge_page * huge_page;
    items = static_cast<T *>(std::aligned_alloc(huge_page, bytes));
    require(items != nullptr, "out of memory");
#ifdef MADV_HUGEPAGE
    madvise(items, bytes, MADV_HUGEPAGE);
#endif
    fill(item);
  }
  explicit Array(int64_t n) : Array(n, [](int64_t) { return 0; }) {}
  Array(const Array &) = delete;
  Array &operator=(const Array &) = delete;
  ~Array() { std::free(items); }

  T *data() const { return items; }
  int64_t size() const { return count; }
  template <class Item> void fill(Item item) const {
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < count; i++) items[i] = T(item(i));
  }
  void clear() const {
    fill([](int64_t) { return 0; });
  }

private:
  T *items;
  int64_t count;
};

using Doubles = Array<double>;
using Ints = Array<int32_t>;

template <class T> Array<T> waves(int64_t n, int offset = 0) {
  return Array<T>(n, [=](int64_t i) { return wave(i + offset); });
}

// A register of doubles, for the loops that gcc does not vectorise well by itself.
#ifdef __AVX512F__
constexpr int vector_lanes = 8;
#else
constexpr int vector_lanes = 4;
#endif
using Vector = double __attribute__((vector_size(8 * vector_lanes)));

struct Part {
  int64_t begin, end;
};

// The calling thread's share of [0, n).
inline Part my_part(int64_t n) {
  const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
  return {n * thread / threads, n * (thread + 1) / threads};
}

// The sum of term(i) over a part, on one thread. A plain simd reduction has one vector of partial sums, which gcc keeps
// in memory, so each addition waits for the last. Several vectors' worth of lanes hide that wait.
template <class T, class Term> T simd_sum(Part part, Term term) {
  constexpr int width = 128 / sizeof(T);
  T lanes[width] = {}, sum = 0;
  int64_t i = part.begin;
  for (; i + width <= part.end; i += width) {
#pragma omp simd
    for (int lane = 0; lane < width; lane++) lanes[lane] += term(i + lane);
  }
  for (; i < part.end; i++) sum += term(i);
#pragma omp simd reduction(+ : sum)
  for (int lane = 0; lane < width; lane++) sum += lanes[lane];
  return sum;
}

// Sets out[row] to the sum of term(row, column). Under the strict rule each row is added in order, and what hides the
// wait between additions is to work on several rows at once.
template <class Term> void sum_rows(double *__restrict out, int64_t rows, int64_t columns, Term term) {
  constexpr int together = strict ? 8 : 1;
  require(rows % together == 0, "the rows do not divide into groups");
#pragma omp parallel for schedule(static)
  for (int64_t first = 0; first < rows; first += together) {
    if constexpr (strict) {
      double sums[together] = {};
      for (int64_t column = 0; column < columns; column++)
        for (int row = 0; row < together; row++) sums[row] += term(first + row, column);
      std::copy(sums, sums + together, out + first);
    } else {
      out[first] = simd_sum<double>({0, columns}, [=](int64_t column) { return term(first, column); });
    }
  }
}

template <class T, class Term> T parallel_sum(int64_t n, Term term) {
  T sum = 0;
#pragma omp parallel reduction(+ : sum)
  sum += simd_sum<T>(my_part(n), term);
  return sum;
}

template <class T> void copy_items(T *__restrict to, const T *__restrict from, int64_t n) {
#pragma omp parallel for simd schedule(static)
  for (int64_t i = 0; i < n; i++) to[i] = from[i];
}
