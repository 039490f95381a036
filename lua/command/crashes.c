// Names the kernel that crashed, and the likely cause. The library and the module install no handlers.
#include "lua/command/crashes.h"
#include "base/files.h"

#include <signal.h>
#include <stdatomic.h>
#include <ucontext.h>
#include <unistd.h>

static const char bad_index[] =
    "Run again with --checked: if an index is out of bounds, it names the view, the index and the line.";
static const char bad_pointer[] =
    "The indices of its views were checked, so look for a bad pointer, or an index beyond a local array.";

typedef struct crash {
  int signal;
  const char *name;
  const char *advice; // NULL for a bad address, where it depends on whether the kernel was checked
} crash;

static const crash crashes[] = {
    {SIGSEGV, "a segmentation fault", NULL},
    {SIGBUS, "a bus error", NULL},
    {SIGFPE, "an integer division by zero",
     "The same fault comes of % by zero, and of dividing the least integer by -1."},
    {SIGILL, "an illegal instruction", "A compiler leaves one where it foresees a division by zero or a null pointer."},
    {SIGTRAP, "a trap", "A compiler leaves one where it foresees a division by zero or a null pointer."},
    {SIGABRT, "an abort", "A function that it called gave up."},
};

static const crash overflow = {
    SIGSEGV, "a stack overflow",
    "Its recursion is too deep, or its local arrays are too large. ulimit -s and OMP_STACKSIZE size a thread's stack."};

static struct sigaction earlier[COUNT_OF(crashes)];
static const binding *volatile watched; // NULL once its state is closed

static void say(const char *words) { write_all(STDERR_FILENO, words, strlen(words)); }

// Kernels touch each part of a new frame in turn, so an overflow faults close to the stack pointer.
static bool is_overflow(const siginfo_t *info, const ucontext_t *context) {
  enum { NEAR_BYTES = 64 << 10 };
#if defined __x86_64__
  const uintptr_t stack = context->uc_mcontext.gregs[REG_RSP];
#elif defined __aarch64__
  const uintptr_t stack = context->uc_mcontext.sp;
#else
  const uintptr_t stack = (uintptr_t)context; // not known here, and this is far from any overflow
#endif
  return info->si_signo == SIGSEGV && (uintptr_t)info->si_addr - (stack - NEAR_BYTES) < 2 * NEAR_BYTES;
}

static void explain(const binding *binding, const crash *crash) {
  const char *kernel = binding && binding->engine ? kpl_running_kernel(binding->engine) : NULL;
  if (!kernel) return;
  const bool checked =
      binding->checking == KPL_CHECK_DEFAULT ? is_checked_by_default(binding) : binding->checking == KPL_CHECK_ON;
  const char *advice = checked ? bad_pointer : bad_index;
  const char *const parts[] = {
      "kpl: kernel '", kernel, "' crashed with ", crash->name, ".\n", crash->advice ? crash->advice : advice, "\n"};
  for (int n = 0; n < COUNT_OF(parts); n++) say(parts[n]);
}

static void on_crash(int number, siginfo_t *info, void *context) {
  // Threads often crash together. The first one speaks, and the rest give it the time.
  static atomic_flag speaking = ATOMIC_FLAG_INIT;
  int n = 0;
  while (crashes[n].signal != number) n++;
  if (atomic_flag_test_and_set(&speaking)) {
    sleep(2);
  } else {
    explain(watched, is_overflow(info, context) ? &overflow : &crashes[n]);
    remove_unfinished_files();
  }
  sigaction(number, &earlier[n], NULL);
  raise(number);
}

void explain_crashes(const binding *binding) {
  watched = binding;
  if (!binding) return;
  // A stack of its own, in case the crash is an overflow. The engine's threads see SA_ONSTACK, and take one too.
  static char stack[1 << 16];
  stack_t present;
  if (sigaltstack(NULL, &present) == 0 && present.ss_flags == SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_ONSTACK | SA_SIGINFO};
  for (int n = 0; n < COUNT_OF(crashes); n++) sigaction(crashes[n].signal, &action, &earlier[n]);
}
