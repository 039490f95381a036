// What every peer shares: its command line, the way it times work, and the lines it prints for the driver. The protocol
// is described in lib/programs.lua, and lib/timing.lua times kpl in the same way.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// Whether this peer is built under kpl's default rule: no fused multiply-adds, and a loop's sums added in their order.
#ifdef BENCH_STRICT
constexpr bool strict = true;
#else
constexpr bool strict = false;
#endif

// As in lib/rows.lua.
struct Sizes {
  int64_t n, keys;
  int cube, bodies;

  int64_t items() const { return n / 4; }
  int side() const { return int(std::sqrt(items())) - 24; }
};

// A strict peer runs only the rows that the rule may hold back.
enum Builds { best_only, also_strict };

struct Row {
  const char *name;
  void (*run)(const Sizes &);
  Builds builds = best_only;
};

using Rows = std::vector<Row>;

// Defined by each peer: returns once all the work that it has queued is done.
void finish();

// Seconds to sample a row for, in all its turns together.
inline double sampling_seconds;

inline void require(bool holds, const char *message) {
  if (holds) return;
  std::printf("error\t%s\n", message);
  std::fflush(stdout);
  std::_Exit(1);
}

inline void report(const char *peer, double seconds, double check) {
  std::printf("result\t%s%s\t%.9g\t%.17g\n", strict ? "strict " : "", peer, seconds, check);
}

// For a yardstick, whose answer is not the row's.
inline void report(const char *peer, double seconds) { std::printf("result\t%s\t%.9g\n", peer, seconds); }

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class Work> double time_once(Work work) {
  finish();
  const double start = now();
  work();
  finish();
  return now() - start;
}

// Lets the other programs run, and returns when the driver says so.
inline void await_turn() {
  std::printf("wait\n");
  std::fflush(stdout);
  std::getchar();
}

constexpr int most_turns = 9, fewest_turns = 3, enough_seconds = 2;

// The median wall-clock time of work, after a warm-up, in turns with the other programs. restore runs untimed before
// each sample. A turn's first sample finds the caches cold, so it counts only if it fills the turn.
template <class Work, class Restore> double median_time(Work work, Restore restore, int turns = most_turns) {
  const auto sample = [&] { return restore(), time_once(work); };
  sample();
  std::vector<double> samples;
  double spent = 0;
  for (int turn = 0; turn < turns && (turn < fewest_turns || spent <= enough_seconds); turn++) {
    await_turn();
    const double start = now(), stop = start + sampling_seconds / most_turns, first = sample();
    samples.push_back(now() >= stop ? first : sample());
    while (now() < stop) samples.push_back(sample());
    spent += now() - start;
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

template <class Work> double median_time(Work work) {
  return median_time(work, [] {});
}

// In the fewest turns, for work that takes a large part of a second in some program.
template <class Work> double slow_median_time(Work work) {
  return median_time(
      work, [] {}, fewest_turns);
}

// For work too short to time singly: the time of one call, out of samples of many.
template <class Work> double median_time_of_each(int calls, Work work) {
  const auto many = [&] {
    for (int call = 0; call < calls; call++) work();
  };
  return median_time(many) / calls;
}

// The choice with which work(choice) is fastest.
template <class Choice, class Work> Choice fastest(const std::vector<Choice> &choices, Work work) {
  Choice best = choices.front();
  double best_seconds = 1e9;
  for (const Choice &choice : choices) {
    for (int attempt = 0; attempt < 3; attempt++) {
      const double seconds = time_once([&] { work(choice); });
      if (seconds >= best_seconds) continue;
      best = choice;
      best_seconds = seconds;
    }
  }
  return best;
}

// The median time of work(choice), with the fastest choice. `out` is cleared, so that it alone produces the answer.
template <class Out, class Work> double tuned_time(const Out &out, const std::vector<int> &choices, Work work) {
  const int best = fastest(choices, work);
  out.clear();
  return median_time([&] { work(best); });
}

// A whole number that no earlier call or run has had, for source code that no compiler cache can know.
inline double fresh_constant() { return double(int64_t(now() * 1e6)); }

// Runs the rows that the command line names. A peer passes over a row that it does not have.
inline int serve(int argc, char **argv, const std::vector<Rows> &groups) {
  if (argc < 6) {
    std::fprintf(stderr, "usage: %s N KEYS CUBE BODIES SECONDS ROW...\n", argv[0]);
    return 2;
  }
  const Sizes sizes = {std::atoll(argv[1]), std::atoll(argv[2]), std::atoi(argv[3]), std::atoi(argv[4])};
  sampling_seconds = std::atof(argv[5]);
  for (int arg = 6; arg < argc; arg++) {
    std::printf("begin\t%s\n", argv[arg]);
    await_turn();
    for (const Rows &rows : groups)
      for (const Row &row : rows)
        if (std::strcmp(row.name, argv[arg]) == 0 && (!strict || row.builds == also_strict)) row.run(sizes);
  }
  std::printf("done\n");
  return 0;
}
