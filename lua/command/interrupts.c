// Ends the command in good order at Ctrl-C, SIGTERM or SIGHUP: with its profile, and with no unfinished files.
//
// There are three steps, each a second after the last, or at the next signal. Whichever one completes ends the process
// by the signal that it got, so the status is the one that a shell expects.
//   1. A Lua hook finalizes the engine, between two of the script's instructions.
//   2. The script has not come back to Lua: it is in a long kernel, say. The handler names the kernel, and ends the
//      profile itself. That is not safe in a handler, but the worst outcome is a wait, which the next step cuts short.
//   3. The handler only removes the files.
#include "lua/command/interrupts.h"
#include "base/files.h"
#include "lua/binding/module.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { STEP_SECONDS = 1 };

static lua_State *volatile state;
static const binding *volatile watched;
static pthread_t main_thread;
static volatile sig_atomic_t cause, step;

// What Ctrl-C does next.
static volatile enum { ENDS_PROCESS, ENDS_READ, RAISES_ERROR, ENDS_PROCESS_NOW } ctrl_c;

static void say(const char *words) { write_all(STDERR_FILENO, words, strlen(words)); }

// Lua makes lua_sethook safe in a signal handler.
static void hook_next_instruction(lua_Hook hook) {
  if (state) lua_sethook(state, hook, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

// A later step must be able to interrupt this one, and a read must not be restarted.
static void set_handler(int number, void (*handler)(int)) {
  sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_NODEFER}, NULL);
}

static void die_by(int number) {
  remove_unfinished_files();
  set_handler(number, SIG_DFL);
  raise(number);
  _exit(128 + number); // the first process of a container ignores its own signals
}

// ---- The steps ----

static int finalize(lua_State *L) {
  stop_engine(L);
  return 0;
}

static int call_finalize(lua_State *L) {
  call_bound(L, finalize, 0);
  return 0;
}

static void end_from_lua(lua_State *L, lua_Debug *frame) {
  (void)frame;
  if (!watched || watched->callback_depth > 0 || watched->closing) return; // the hook stays, and tries again
  lua_pushcfunction(L, call_finalize);
  lua_pcall(L, 0, 0, 0);
  fflush(NULL);
  die_by(cause);
}

static void end_from_handler(void) {
  kpl_engine *engine = watched ? watched->engine : NULL;
  const char *kernel = engine ? kpl_running_kernel(engine) : NULL;
  if (kernel) {
    say("kpl: interrupted before the end of kernel '");
    say(kernel);
    say("'\n");
  }
  if (engine && !watched->closing) kpl_configure(engine, "profile", NULL);
  fflush(NULL);
  die_by(cause);
}

static void on_signal(int number);

static void take_next_step(int number) {
  if (!cause) cause = number;
  step++;
  set_handler(SIGALRM, on_signal);
  alarm(STEP_SECONDS);
  if (step == 1)
    hook_next_instruction(end_from_lua);
  else if (step == 2)
    end_from_handler();
  else
    die_by(cause);
}

// ---- The handler ----

static void raise_interrupted(lua_State *L, lua_Debug *frame) {
  (void)frame;
  lua_sethook(L, NULL, 0, 0);
  lua_pushliteral(L, "interrupted");
  lua_error(L);
}

static void on_signal(int number) {
  const int saved = errno;
  if (!pthread_equal(pthread_self(), main_thread)) {
    pthread_kill(main_thread, number); // which must stand still while its engine is used
  } else if (number != SIGINT || cause || ctrl_c == ENDS_PROCESS) {
    take_next_step(number);
  } else if (ctrl_c == RAISES_ERROR) {
    ctrl_c = ENDS_PROCESS_NOW;
    hook_next_instruction(raise_interrupted);
  } else if (ctrl_c == ENDS_PROCESS_NOW) {
    step = 1; // Lua has had its chance
    take_next_step(number);
  }
  errno = saved;
}

// A signal that our parent has us ignore, as nohup does, stays ignored.
static void set_unless_ignored(int number, void (*handler)(int)) {
  struct sigaction present;
  if (sigaction(number, NULL, &present) == 0 && present.sa_handler == SIG_DFL) set_handler(number, handler);
}

void catch_interrupts(lua_State *L, const binding *binding) {
  state = L;
  watched = binding;
  if (!L) return;
  main_thread = pthread_self();
  set_unless_ignored(SIGINT, on_signal);
  set_unless_ignored(SIGTERM, on_signal);
  set_unless_ignored(SIGHUP, on_signal);
  set_unless_ignored(SIGPIPE, die_by);
  set_unless_ignored(SIGQUIT, die_by);
}

// ---- The REPL ----

void interrupt_reads(void) {
  ctrl_c = ENDS_READ;
  set_handler(SIGINT, on_signal);
}

int call_interruptibly(lua_State *L) {
  lua_pushvalue(L, 2);
  lua_remove(L, 2);
  lua_insert(L, 1);
  set_handler(SIGINT, on_signal);
  ctrl_c = RAISES_ERROR;
  const bool succeeded = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1) == LUA_OK;
  interrupt_reads();
  if (lua_gethook(L) == raise_interrupted) lua_sethook(L, NULL, 0, 0);
  luaL_checkstack(L, 1, NULL);
  lua_pushboolean(L, succeeded);
  lua_replace(L, 1);
  return lua_gettop(L);
}
