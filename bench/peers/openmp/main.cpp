// The entry point of the hand-written OpenMP peer.
#include "support.hpp"

void finish() {}

int main(int argc, char **argv) {
#ifdef BENCH_STRICT
  return serve(argc, argv, with_shared_families({}));
#else
  std::printf("about\tOpenMP: %s, -O3 -march=native\n", BENCH_COMPILER);
  return serve(argc, argv,
               with_shared_families({core_rows(), nbody_rows(), latency_rows(), model_rows(), algorithm_rows()}));
#endif
}
