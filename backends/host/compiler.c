// Runs the host's C compiler, with an argument list and no shell, to turn source into a shared object.
#include "backends/host/host.h"
#include "backends/host/miscompiles.h"
#include "backends/host/stacks.h"
#include "base/files.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#define NATIVE "-march=native -mprefer-vector-width=512"
#else
#define NATIVE "-mcpu=native"
#endif

static const char common_flags[] =
    "-std=gnu11 " NATIVE " -shared -fPIC -pipe -nostartfiles -fvisibility=hidden -fgnu89-inline -fno-builtin "
    "-fno-math-errno -fno-trapping-math -fno-strict-aliasing -fno-stack-protector -fsigned-char "
    "--param=unroll-jam-max-unroll=1 "
    "-Werror=implicit-function-declaration -Werror=implicit-int -Werror=int-conversion -Werror=return-type "
    "-Werror=incompatible-pointer-types -Werror=discarded-qualifiers -Wno-unknown-warning-option "
    "-Wno-unused-command-line-argument -Wno-ignored-optimization-argument -fno-use-linker-plugin "
    "-Wl,-z,defs " STACK_FLAGS;

// With such flags a compiler links a start file that flushes denormals for the whole thread, but for -nostartfiles.
static const char *const math_flags[] = {
    [MATH_STRICT] = "-O3 -ffp-contract=off",
    [MATH_CONTRACT] = "-O3 -ffp-contract=fast",
    [MATH_FAST] = "-O3 -ffp-contract=fast -fassociative-math -freciprocal-math -fno-signed-zeros",
    [MATH_FINITE] = "-O3 -ffp-contract=fast -funsafe-math-optimizations -ffinite-math-only",
};

// An optimiser works out some maths functions by itself, and not always to the library's last bit. So a quick build has
// no libraries, and one that calls such a function fails to link. The process lends it the few harmless ones.
static const char quick_flags[] = "-O0 -ffp-contract=off -nostdlib -Wl,--ignore-unresolved-symbol=memcpy "
                                  "-Wl,--ignore-unresolved-symbol=memset -Wl,--ignore-unresolved-symbol=sched_yield";

enum { MAX_WORDS = 128, MAX_OUTPUT = 256 << 20 };

typedef struct command {
  char *words[MAX_WORDS + 1];
  int count;
  char storage[8 * PATH_MAX], *free;
} command;

static void add_word(command *command, const char *word, size_t length) {
  if (command->count == MAX_WORDS || length >= (size_t)(command->storage + sizeof command->storage - command->free))
    return;
  command->words[command->count++] = memcpy(command->free, word, length);
  command->words[command->count] = NULL;
  command->free[length] = '\0';
  command->free += length + 1;
}

static void add_words(command *command, const char *words) {
  for (words += strspn(words, " \t"); *words; words += strspn(words, " \t")) {
    const size_t length = strcspn(words, " \t");
    add_word(command, words, length);
    words += length;
  }
}

static bool is_program(const char *path, struct stat *facts) {
  return stat(path, facts) == 0 && S_ISREG(facts->st_mode) && access(path, X_OK) == 0;
}

static bool find_program(const char *name, char path[PATH_MAX], struct stat *facts) {
  if (strchr(name, '/')) return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path, facts);
  const char *folders = getenv("PATH");
  if (!folders) folders = "/usr/bin:/bin";
  for (int length; *folders; folders += length + (folders[length] == ':')) {
    length = (int)strcspn(folders, ":");
    if (length && snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name) < PATH_MAX && is_program(path, facts))
      return true;
  }
  return false;
}

// The setting is a program, whose path may hold blanks; or else a program and its first arguments.
static status begin_command(const char *setting, command *command, char program[PATH_MAX], struct stat *facts,
                            error *error) {
  command->count = 0;
  command->free = command->storage;
  if (find_program(setting, program, facts))
    add_word(command, setting, strlen(setting));
  else
    add_words(command, setting);
  if (command->count && find_program(command->words[0], program, facts)) return OK;
  return FAIL(error, UNAVAILABLE, "cannot find the C compiler '%s'; install one, or name it in KPL_CC", setting);
}

static status identify(const char *setting, text *identity, error *error) {
  command command;
  char program[PATH_MAX], real[PATH_MAX];
  struct stat facts;
  TRY(begin_command(setting, &command, program, &facts, error));
  text_printf(identity, "%s (%lld bytes, stamp %lld.%09ld)", realpath(program, real) ? real : program,
              (long long)facts.st_size, (long long)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
  return OK;
}

// What the native flag resolves to depends on these alone.
static void describe_processor(text *description) {
#ifdef __x86_64__
  static const unsigned leaves[][2] = {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {0xd, 0}, {0x80000001, 0}};
  for (int n = 0; n < COUNT_OF(leaves); n++) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaves[n][0], leaves[n][1], &a, &b, &c, &d);
    if (leaves[n][0] == 1) b = 0;           // names the core that we happen to be on
    if (leaves[n][0] == 7) d &= 0x03c0410c; // so can the bits that are not instruction sets
    text_printf(description, " %x.%x.%x.%x", a, b, c, d);
  }
#else
  text_printf(description, " %lx.%lx ", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
  file_read("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", 1 << 16, description);
#endif
}

static void describe(const char *setting, math_mode math, text *description) {
  const char *options = strstr(setting, " -"); // not the program: where it is missing, another's binaries will do
  text_printf(description, "%s %s %s", options ? options : "", common_flags, math_flags[math]);
  describe_processor(description);
}

// The caller's environment, but with messages in plain English and temporary files in our own folder.
static char **child_environment(char *temporary) {
  size_t count = 0, kept = 0;
  while (environ && environ[count]) count++;
  char **variables = calloc(count + 3, sizeof *variables);
  if (!variables) return NULL;
  for (size_t n = 0; n < count; n++)
    if (!starts_with(environ[n], "LC_ALL=") && !starts_with(environ[n], "TMPDIR=")) variables[kept++] = environ[n];
  variables[kept++] = "LC_ALL=C";
  variables[kept] = temporary;
  return variables;
}

// Returns an errno. `ending` stays 0 if the host program reaps its own children; the output then tells.
static int spawn(const char *program, const command *command, const char *folder, const char *log, int *ending) {
  char temporary[PATH_MAX + 8];
  snprintf(temporary, sizeof temporary, "TMPDIR=%s", folder);
  char **variables = child_environment(temporary);
  if (!variables) return ENOMEM;
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t defaults, blocked;
  sigemptyset(&blocked);
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGCHLD);
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, 1, 2);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  pid_t child;
  const int cause = posix_spawn(&child, program, &actions, &attributes, command->words, variables);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  free(variables);
  while (!cause && waitpid(child, ending, 0) < 0 && errno == EINTR) {}
  return cause;
}

static const char *const dumped_passes[] = {DUMPED_PASSES};

// Each goes to a file that is named after its pass.
static void ask_for_dumps(command *command, const char *folder) {
  for (int n = 0; n < COUNT_OF(dumped_passes); n++) {
    char word[PATH_MAX + 64];
    snprintf(word, sizeof word, DUMP_OPTION "%s=%s/%s", dumped_passes[n], folder, dumped_passes[n]);
    add_word(command, word, strlen(word));
  }
}

static status compile_in(const char *folder, const char *setting, const char *flags, bool dumps, const char *source,
                         text *binary, text *log, error *error) {
  command command;
  char program[PATH_MAX], input[PATH_MAX], output[PATH_MAX], messages[PATH_MAX];
  struct stat facts;
  TRY(begin_command(setting, &command, program, &facts, error));
  if (!path_join(input, folder, "kernel.c") || !path_join(output, folder, "kernel.so") ||
      !path_join(messages, folder, "log") || !file_write(input, source, strlen(source)))
    return FAIL(error, IO_FAILED, "cannot write in %s: %s", folder, strerror(errno));
  add_words(&command, common_flags);
  add_words(&command, flags);
  if (dumps) ask_for_dumps(&command, folder);
  // Only gcc is asked for dumps. This pass moves tests into branches, and then their loop cannot be vectorised.
  if (dumps) add_words(&command, "-fno-tree-partial-pre");
  add_word(&command, input, strlen(input));
  add_words(&command, flags == quick_flags ? "-o" : "-lm -o");
  add_word(&command, output, strlen(output));

  int ending = 0;
  const int cause = spawn(program, &command, folder, messages, &ending);
  if (cause)
    return FAIL(error, cause == ENOMEM ? NO_MEMORY : UNAVAILABLE, "cannot start the C compiler '%s': %s", setting,
                strerror(cause));
  if (WIFSIGNALED(ending))
    return FAIL(error, UNAVAILABLE, "the C compiler '%s' was stopped: %s", setting, strsignal(WTERMSIG(ending)));
  text_truncate(log, 0);
  text_truncate(binary, 0);
  file_read(messages, MAX_OUTPUT, log);
  const bool made = ending == 0 && file_read(output, MAX_OUTPUT, binary);
  if (made) stacks_note_frames(text_string(log), binary);
  if (binary->failed || log->failed) return OUT_OF_MEMORY(error);
  if (made) return OK;
  return log->length ? BAD_SOURCE : FAIL(error, UNAVAILABLE, "the C compiler '%s' failed without a word", setting);
}

// Appends a dump, if gcc wrote it, and removes its file.
static void take_dump(const char *folder, const char *name, text *dump) {
  char path[PATH_MAX];
  if (path_join(path, folder, name) && file_read(path, MAX_OUTPUT, dump)) unlink(path);
}

static bool needs_cures(const char *folder, math_mode math, text *flags) {
  text scalar = {0}, vector = {0};
  for (int n = 0; n < COUNT_OF(dumped_passes); n++) take_dump(folder, dumped_passes[n], n ? &vector : &scalar);
  const bool needs = add_cures(text_string(&scalar), text_string(&vector), math, flags);
  flags->failed |= scalar.failed || vector.failed;
  text_free(&scalar);
  text_free(&vector);
  return needs;
}

static bool is_clang(const char *setting) {
  text identity = {0};
  error ignored;
  const bool found = identify(setting, &identity, &ignored) == OK && strstr(text_string(&identity), "/clang");
  text_free(&identity);
  return found;
}

// Compiles until gcc's dumps show none of the faults of miscompiles.c. Fast maths promises no bits.
static status compile_soundly(const char *folder, const char *setting, math_mode math, const char *source, text *binary,
                              text *log, error *error) {
  bool dumps = math <= MATH_CONTRACT && !is_clang(setting);
  text flags = {0};
  text_put(&flags, math_flags[math]);
  status result = OK;
  while (!flags.failed) {
    result = compile_in(folder, setting, flags.data, dumps, source, binary, log, error);
    if (dumps && result == BAD_SOURCE && strstr(log->data, DUMP_OPTION))
      dumps = false; // it is not gcc after all
    else if (!dumps || result != OK || !needs_cures(folder, math, &flags))
      break;
  }
  if (flags.failed) result = OUT_OF_MEMORY(error);
  text_free(&flags);
  return result;
}

static status compile(const char *setting, math_mode math, const char *source, text *binary, text *log, error *error) {
  temporary_folder folder;
  if (!folder_make_temporary(&folder))
    return FAIL(error, IO_FAILED, "cannot make a temporary folder: %s", strerror(errno));
  const status result = compile_soundly(folder.path, setting, math, source, binary, log, error);
  folder_remove(&folder);
  return result;
}

static bool compile_quickly(const char *setting, const char *source, text *binary) {
  temporary_folder folder;
  if (!folder_make_temporary(&folder)) return false;
  text log = {0};
  error ignored;
  const status result = compile_in(folder.path, setting, quick_flags, false, source, binary, &log, &ignored);
  // Unoptimised frames are larger, and must not be the reason that a kernel is refused.
  const bool is_usable = result == OK && !stacks_has_large_frame(text_string(&log));
  text_free(&log);
  folder_remove(&folder);
  return is_usable;
}

const compiler host_compiler = {
    .name = "host", .describe = describe, .identify = identify, .compile = compile, .compile_quickly = compile_quickly};
