// Memory and loops that the OpenMP peer's rows share.
#pragma once

#include "../common/checks.hpp"

#include <omp.h>
#include <sys/mman.h>

Rows core_rows(), nbody_rows(), latency_rows(), model_rows(), algorithm_rows();

template <class Term> double total(int64_t n, Term term) {
  double sum = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : sum)
  for (int64_t i = 0; i < n; i++) sum += term(i);
  return sum;
}

// An array on huge pages, first touched by the threads that will use it.
template <class T> class Array {
public:
  template <class Item> Array(int64_t n, Item item) {
    constexpr size_t huge_page = 2 << 20;
    const size_t bytes = (n * sizeof(T) + huge_page - 1) / huge_page * huge_page;
    items = static_cast<T *>(std::aligned_alloc(huge_page, bytes));
    require(items != nullptr, "out of memory");
#ifdef MADV_HUGEPAGE
    madvise(items, bytes, MADV_HUGEPAGE);
#endif
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < n; i++) items[i] = T(item(i));
  }
  explicit Array(int64_t n) : Array(n, [](int64_t) { return 0; }) {}
  Array(const Array &) = delete;
  Array &operator=(const Array &) = delete;
  ~Array() { std::free(items); }

  T *data() const { return items; }

private:
  T *items;
};

template <class T> Array<T> waves(int64_t n, int offset = 0) {
  return Array<T>(n, [=](int64_t i) { return wave(i + offset); });
}

struct Part {
  int64_t begin, end;
};

// The calling thread's share of [0, n).
inline Part my_part(int64_t n) {
  const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
  return {n * thread / threads, n * (thread + 1) / threads};
}

template <class T> void copy_items(T *__restrict to, const T *__restrict from, int64_t n) {
#pragma omp parallel for simd schedule(static)
  for (int64_t i = 0; i < n; i++) to[i] = from[i];
}
