// The fixed costs of OpenMP and of the C compiler: a launch, a tiny reduction, and compiling a new loop.
#include "support.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

namespace {

void launch(const Sizes &) {
  const auto xs = waves<double>(tiny);
  double *x = xs.data(), launches = 0;
  const double seconds = median_time_of_each(batch, [&] {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < tiny; i++) x[i] += 1;
    launches++;
  });
  report("omp parallel for", seconds, check_wave(x, tiny, launches));
}

void launch_axpy(const Sizes &) {
  const Doubles xs = waves<double>(tiny), ys(tiny);
  double *x = xs.data(), *y = ys.data(), a = 2, launches = 0;
  const double seconds = median_time_of_each(batch, [&] {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < tiny; i++) y[i] += a * x[i];
    launches++;
  });
  report("omp parallel for", seconds, check_multiple(y, tiny, a * launches));
}

void tiny_reduce(const Sizes &) {
  const auto xs = waves<double>(tiny);
  const double *x = xs.data();
  double result = 0;
  const double seconds = median_time_of_each(batch, [&] {
    double sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (int i = 0; i < tiny; i++) sum += x[i];
    result = sum;
  });
  report("OpenMP", seconds, check_value(result, wave_sum(tiny)));
}

void write_loop(const std::string &path, double constant) {
  std::FILE *file = std::fopen(path.c_str(), "w");
  require(file != nullptr, "cannot write the source file");
  std::fprintf(file,
               "void loop(double *restrict y, const double *restrict x, long n) {\n"
               "  for (long i = 0; i < n; i++) y[i] = x[i] + %.1f;\n"
               "}\n",
               constant);
  require(std::fclose(file) == 0, "cannot write the source file");
}

// Uses the compiler that kpl would.
void compile(const std::string &source, const std::string &library) {
  const char *chosen = std::getenv("KPL_CC"), *cc = chosen && *chosen ? chosen : "cc";
  const char *command[] = {cc,   "-O3",           "-march=native", "-fPIC", "-shared",
                           "-o", library.c_str(), source.c_str(),  nullptr};
  pid_t child;
  int status;
  require(posix_spawnp(&child, cc, nullptr, nullptr, const_cast<char **>(command), environ) == 0, "cannot start cc");
  require(waitpid(child, &status, 0) == child && status == 0, "cc failed");
}

void first_launch(const Sizes &) {
  const auto x = waves<double>(tiny);
  const Array<double> y(tiny);
  const char *temporary = std::getenv("TMPDIR");
  std::string folder = std::string(temporary && *temporary ? temporary : "/tmp") + "/kpl-bench-XXXXXX";
  require(mkdtemp(folder.data()) != nullptr, "cannot make a temporary folder");
  const std::string source = folder + "/loop.c", library = folder + "/loop.so";

  double constant = 0;
  void *handle = nullptr;
  const auto compile_and_run = [&] {
    write_loop(source, constant = fresh_constant());
    compile(source, library);
    handle = dlopen(library.c_str(), RTLD_NOW);
    require(handle != nullptr, "cannot load the compiled loop");
    reinterpret_cast<void (*)(double *, const double *, long)>(dlsym(handle, "loop"))(y.data(), x.data(), tiny);
  };
  const auto clean_up = [&] {
    if (handle) dlclose(handle);
    unlink(source.c_str());
    unlink(library.c_str());
  };
  const double seconds = median_time(compile_and_run, clean_up);
  clean_up();
  rmdir(folder.c_str());
  report("bare cc", seconds, check_wave(y.data(), tiny, constant));
}

} // namespace

Rows latency_rows() {
  return {
      {"launch", launch}, {"launch_axpy", launch_axpy}, {"tiny_reduce", tiny_reduce}, {"first_launch", first_launch}};
}
