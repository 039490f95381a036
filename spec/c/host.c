// A program that embeds the engine, and checks that it is left as it was.
//
//   kpl-host TEST
#include "check.h"
#include "work.h"

#include <dlfcn.h>
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MANY = 1 << 20 }; // enough items to need the threads

static kpl_engine *open_engine(void) {
  kpl_engine *engine = NULL;
  CHECK(kpl_engine_create(NULL, &engine) == KPL_OK, "%s", engine ? kpl_error(engine) : "no memory");
  return engine;
}

static void use(kpl_engine *engine, int64_t count) {
  CHECK(add_and_sum(engine, count, 0.5, KPL_MATH_STRICT) == KPL_OK, "%s", kpl_error(engine));
}

static void cycle(void) {
  kpl_engine *engine = open_engine();
  use(engine, MANY / 2);
  kpl_engine_destroy(engine);
}

static void cycles(void) { check_cycles_are_flat(cycle); }

enum { THREADS = 4 };
static kpl_engine *engines[THREADS];
static pthread_barrier_t turn;

// The threads compile the same kernels at once. Each engine then moves to a neighbour, and is closed while the others
// still work.
static void *take_turns(void *place) {
  const int self = (int)((kpl_engine **)place - engines);
  engines[self] = open_engine();
  use(engines[self], MANY);
  pthread_barrier_wait(&turn);
  kpl_engine *engine = engines[(self + 1) % THREADS];
  for (int round = 0; round < THREADS; round++) {
    if (engine) use(engine, MANY + self);
    if (round == (self * 3 + 2) % THREADS) {
      kpl_engine_destroy(engine);
      engine = NULL;
    }
    pthread_barrier_wait(&turn);
  }
  return NULL;
}

static void threads(void) {
  pthread_t ids[THREADS];
  pthread_barrier_init(&turn, NULL, THREADS);
  for (int n = 0; n < THREADS; n++) CHECK(!pthread_create(&ids[n], NULL, take_turns, &engines[n]), "no thread");
  for (int n = 0; n < THREADS; n++) pthread_join(ids[n], NULL);
  cycle();
}

static void on_signal(int number) { (void)number; }

// With SIGCHLD ignored, nobody can wait for the compiler's status.
static void signals(void) {
  struct sigaction before[NSIG] = {0}, after;
  sigset_t mask;
  signal(SIGINT, on_signal);
  signal(SIGCHLD, SIG_IGN);
  sigemptyset(&mask);
  sigaddset(&mask, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  for (int number = 1; number <= SIGSYS; number++) sigaction(number, NULL, &before[number]);
  kpl_engine *engine = open_engine();
  use(engine, MANY);
  CHECK(work_named("teams")(engine) == KPL_OK, "%s", kpl_error(engine));
  pthread_sigmask(SIG_SETMASK, NULL, &mask);
  for (int number = 1; number <= SIGSYS; number++) {
    sigaction(number, NULL, &after);
    CHECK(after.sa_handler == before[number].sa_handler, "signal %d has another handler", number);
    CHECK(sigismember(&mask, number) == (number == SIGUSR1), "signal %d has another mask", number);
  }
  kpl_engine_destroy(engine);
}

static void show(void *data, const char *text) {
  (void)data;
  fputs(text, stdout);
}

// The environment names a locale with a decimal comma.
static void decimal_comma(void) {
  CHECK(setlocale(LC_NUMERIC, "") && *localeconv()->decimal_point == ',', "the locale has no decimal comma");
  kpl_engine *engine;
  CHECK(kpl_engine_create(&(kpl_hooks){sizeof(kpl_hooks), .report = show}, &engine) == KPL_OK, "no engine");
  CHECK(kpl_configure(engine, "memory_limit", "1.5M") == KPL_OK, "%s", kpl_error(engine));
  CHECK(kpl_configure(engine, "profile", "1") == KPL_OK, "%s", kpl_error(engine));
  use(engine, 160000); // more than 1 MiB
  kpl_engine_destroy(engine);
  CHECK(*localeconv()->decimal_point == ',', "the locale has changed");
}

static void count_warning(void *count, const char *text) { *(int *)count += strstr(text, "warning: '^'") != NULL; }

// A binding asks for the names, and passes a record's field, a list and a library's constant.
static void arguments(void) {
  static const char body[] = "for (int k = 0; k < kpl_len(w); k++) acc += w[k] * gas.gamma * M + (i ^ 2);";
  const double gamma = 0.5, weights[] = {1, 3}, m = 10;
  const kpl_policy one = {sizeof one, KPL_RANGE, .hi = {1}};
  const kpl_source *library;
  const kpl_type *real;
  const kpl_name *names;
  kpl_engine *engine;
  int warnings = 0, count, needed = 0;
  double total;
  CHECK(kpl_engine_create(&(kpl_hooks){sizeof(kpl_hooks), .data = &warnings, .warn = count_warning}, &engine) == KPL_OK,
        "no engine");
  CHECK(kpl_type_get(engine, "double", &real) == KPL_OK, "%s", kpl_error(engine));
  const kpl_library_options options = {sizeof options, .constants = &(kpl_arg){"M", KPL_ARG_SCALAR, &m, real},
                                       .constant_count = 1};
  const kpl_arg args[] = {{"gas.gamma", KPL_ARG_SCALAR, &gamma, real},
                          {"unused", KPL_ARG_SCALAR, &gamma, real},
                          {"w", KPL_ARG_NUMBERS, &(kpl_arg_list){2, weights}, NULL}};
  kpl_launch launch = {sizeof launch,   .policy = &one, .args = args,    .arg_count = 3,
                       .use = &library, .use_count = 1, .result = &total};
  CHECK(kpl_library_create(engine, "", 0, &options, &library) == KPL_OK, "%s", kpl_error(engine));
  CHECK(kpl_source_create(engine, body, strlen(body), NULL, 0, &launch.body) == KPL_OK, "%s", kpl_error(engine));
  CHECK(kpl_launch_names(engine, &launch, &names, &count) == KPL_OK, "%s", kpl_error(engine));
  for (int n = 0; n < count; n++) needed += !names[n].is_optional;
  CHECK(needed == 3, "%d names are needed, and not gas, gas.gamma and w", needed);
  for (int n = 0; n < 2; n++) CHECK(kpl_parallel_reduce(engine, &launch) == KPL_OK, "%s", kpl_error(engine));
  CHECK(total == 24 && warnings == 1, "the total is %g, with %d warnings", total, warnings);
  kpl_engine_destroy(engine);
}

static void floating_point(void) {
  fesetround(FE_UPWARD);
  kpl_engine *engine = open_engine();
  CHECK(add_and_sum(engine, MANY, 0.5, KPL_MATH_FAST) == KPL_OK, "%s", kpl_error(engine));
  const volatile double tiny = DBL_MIN, one = 1;
  CHECK(fegetround() == FE_UPWARD && one + tiny > 1, "the rounding has changed");
  CHECK(tiny / 4 > 0 && tiny / 4 * 4 == tiny, "denormals are flushed");
  kpl_engine_destroy(engine);
}

// Needs two CUDA devices. The host works on the second, and kpl on the first.
static void cuda_context(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *ours, *current;
  CHECK(driver, "%s", dlerror());
  int (*init)(unsigned) = dlsym(driver, "cuInit"), (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
  int (*push)(void *) = dlsym(driver, "cuCtxPushCurrent_v2"), (*pop)(void **) = dlsym(driver, "cuCtxPopCurrent_v2");
  CHECK(!init(0) && !retain(&ours, 1) && !push(ours), "there is no second device");
  kpl_engine *engine = open_engine();
  use(engine, 100);
  CHECK(!pop(&current) && current == ours && !push(ours), "another context is current");
  kpl_engine_destroy(engine);
  CHECK(!pop(&current) && current == ours, "another context is current");
  CHECK(pop(&current), "a context was left on the stack");
}

// The child prints what came of using the parent's engine and a new one, and closes both.
static void forks(void) {
  kpl_engine *engine = open_engine();
  CHECK(kpl_configure(engine, "profile", "trace.json") == KPL_OK, "%s", kpl_error(engine));
  kpl_space *space;
  CHECK(kpl_space_get(engine, NULL, &space) == KPL_OK, "%s", kpl_error(engine));
  use(engine, kpl_space_describe(space)->is_gpu ? 100 : MANY);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    kpl_engine *both[] = {engine, open_engine()};
    for (int n = 0; n < 2; n++) {
      puts(add_and_sum(both[n], MANY, 0.5, KPL_MATH_STRICT) == KPL_OK ? "works" : kpl_error(both[n]));
      kpl_engine_destroy(both[n]);
    }
    fflush(stdout);
    _exit(0);
  }
  int ending = -1;
  CHECK(waitpid(child, &ending, 0) == child && ending == 0, "the child ended with %d", ending);
  CHECK(access("trace.json", F_OK) != 0, "the child published the parent's trace");
  use(engine, 100);
  kpl_engine_destroy(engine);
  CHECK(access("trace.json", F_OK) == 0, "the parent's trace is lost");
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } tests[] = {{"cycles", cycles},
               {"threads", threads},
               {"signals", signals},
               {"arguments", arguments},
               {"decimal_comma", decimal_comma},
               {"floating_point", floating_point},
               {"cuda_context", cuda_context},
               {"fork", forks}};
  for (size_t n = 0; argc == 2 && n < sizeof tests / sizeof *tests; n++)
    if (strcmp(tests[n].name, argv[1]) == 0) {
      tests[n].run();
      return 0;
    }
  fputs("name one of the tests in host.c\n", stderr);
  return 2;
}
