// The entry point of the Kokkos peer, which runs on the default execution space of the Kokkos that it is built with.
#include "support.hpp"

// An instance's fence, as in the other programs: a global one costs more.
void finish() { Space().fence(); }

int main(int argc, char **argv) {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  std::printf("about\tKokkos %d.%d.%d on %s\n", KOKKOS_VERSION_MAJOR, KOKKOS_VERSION_MINOR, KOKKOS_VERSION_PATCH,
              Space::name());
  return serve(argc, argv, {core_rows(), model_rows(), algorithm_rows(), container_rows()});
}
