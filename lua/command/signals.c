// The command's signal handlers: crashes inside kernels, and Ctrl-C. The library and the module install none.
#include "base/files.h"
#include "command.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

// ---- Crashes ----

static const struct {
  int number;
  const char *words;
} crashes[] = {{SIGSEGV, "a segmentation fault"},
               {SIGBUS, "a bus error"},
               {SIGFPE, "an arithmetic fault, such as an integer division by zero"},
               {SIGILL, "an illegal instruction"},
               {SIGTRAP, "a trap"},
               {SIGABRT, "an abort"}};

static struct sigaction earlier[COUNT_OF(crashes)];
static const binding *volatile watched; // NULL once its state is closed

static void say(const char *words) { write_all(STDERR_FILENO, words, strlen(words)); }

static void on_crash(int number) {
  // Threads often crash together. The first one speaks, and the rest give it the time.
  static atomic_flag speaking = ATOMIC_FLAG_INIT;
  const bool first = !atomic_flag_test_and_set(&speaking);
  if (!first) sleep(2);
  int n = 0;
  while (crashes[n].number != number) n++;
  const char *kernel = first && watched && watched->engine ? kpl_running_kernel(watched->engine) : NULL;
  if (kernel) {
    say("kpl: kernel '");
    say(kernel);
    say("' crashed with ");
    say(crashes[n].words);
    say(".\nRun again with --checked: if an index is out of bounds, it names the view, the index and the line.\n");
  }
  sigaction(number, &earlier[n], NULL);
  raise(number);
}

void explain_crashes(const binding *binding) {
  watched = binding;
  if (!binding) return;
  // A stack of its own, in case the crash is an overflow.
  static char stack[1 << 16];
  stack_t present;
  if (sigaltstack(NULL, &present) == 0 && present.ss_flags == SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
  for (int n = 0; n < COUNT_OF(crashes); n++) sigaction(crashes[n].number, &action, &earlier[n]);
}

// ---- Ctrl-C ----

static lua_State *volatile running;

static void stop(lua_State *L, lua_Debug *frame) {
  (void)frame;
  lua_sethook(L, NULL, 0, 0);
  lua_pushliteral(L, "interrupted");
  lua_error(L);
}

static void on_interrupt(int number) {
  (void)number;
  // Lua makes this one function safe in a signal handler.
  if (running) lua_sethook(running, stop, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

static void catch_interrupts(int flags) {
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = flags}, NULL);
}

void interrupt_reads(void) { catch_interrupts(0); }

int call_interruptibly(lua_State *L) {
  lua_pushvalue(L, 2);
  lua_remove(L, 2);
  lua_insert(L, 1);
  running = L;
  // A second Ctrl-C ends a process that cannot answer the first.
  catch_interrupts(SA_RESETHAND);
  const bool succeeded = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1) == LUA_OK;
  running = NULL;
  interrupt_reads();
  if (lua_gethook(L) == stop) lua_sethook(L, NULL, 0, 0);
  luaL_checkstack(L, 1, NULL);
  lua_pushboolean(L, succeeded);
  lua_replace(L, 1);
  return lua_gettop(L);
}
