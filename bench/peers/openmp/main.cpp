// The entry point of the hand-written OpenMP peer.
#include "support.hpp"

void finish() {}

int main(int argc, char **argv) {
  std::printf("about\tOpenMP: %s, -O3 -march=native\n", BENCH_COMPILER);
  return serve(argc, argv,
               {core_rows(), nbody_rows(), latency_rows(), model_rows(), algorithm_rows(), team_rows(),
                container_rows(), number_rows()});
}
