// Each job has a detached thread, which touches only the job and the count of running jobs. The process waits for that
// count to reach zero before it forks, since the child would lack the threads, and before it exits, so that the next
// run finds the binaries in the cache.
#include "jit/background.h"
#include "base/util.h"
#include "jit/cache.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

// With fewer cores, a second compiler would only slow the first, or the processes next door.
enum { LEAST_CORES = 4, MOST_JOBS = 8, STACK_BYTES = 8 << 20 };

struct background_job {
  text folder, machine, source;
  const compiler *compiler;
  math_mode math;
  text binary, log;
  error error;
  status result;
  atomic_bool is_done;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_ended = PTHREAD_COND_INITIALIZER;
static int running;
static atomic_int unfreed;

static void lock_when_idle(void) {
  pthread_mutex_lock(&lock);
  while (running) pthread_cond_wait(&job_ended, &lock);
}

static void unlock(void) { pthread_mutex_unlock(&lock); }

static void wait_for_all(void) {
  lock_when_idle();
  unlock();
}

static void watch_process(void) {
  pthread_atfork(lock_when_idle, unlock, unlock);
  atexit(wait_for_all);
}

// NVRTC registers handlers of its own as it goes, which would run before ours and take its state from under a job. With
// glibc, a thread that calls exit runs its own destructors before any handler.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library) __attribute__((weak));
// NOLINTEND(bugprone-reserved-identifier)

static void leave_thread(void *unused) {
  (void)unused;
  wait_for_all();
}

static void watch_thread(void) {
  static _Thread_local bool is_watched;
  if (!is_watched && __cxa_thread_atexit_impl) __cxa_thread_atexit_impl(leave_thread, NULL, &running);
  is_watched = true;
}

static int64_t allowed_jobs(void) {
  const char *asked = getenv("KPL_COMPILE_JOBS");
  if (asked && *asked) return strtol(asked, NULL, 10);
  cpu_set_t set;
  const int cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
  return cores < LEAST_CORES ? 0 : min64(cores / 2, MOST_JOBS);
}

bool background_is_allowed(void) { return allowed_jobs() > 0; }
bool background_has_jobs(void) { return unfreed > 0; }

static void compile(background_job *job) {
  bool was_cached;
  text_truncate(&job->binary, 0);
  text_truncate(&job->log, 0);
  job->result = cache_compile(job->folder.data, &(target){job->compiler, job->machine.data}, job->math,
                              job->source.data, &job->binary, &was_cached, &job->log, &job->error);
}

static void *run_job(void *pointer) {
  background_job *job = pointer;
  compile(job);
  pthread_mutex_lock(&lock);
  running--;
  job->is_done = true;
  pthread_cond_broadcast(&job_ended);
  unlock();
  return NULL;
}

// The thread blocks every signal, so that the program's handlers run on the program's threads.
static bool start_thread(background_job *job) {
  pthread_t thread;
  pthread_attr_t attributes;
  sigset_t all, before;
  sigfillset(&all);
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(&thread, &attributes, run_job, job) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  return started;
}

static void discard(background_job *job) {
  text *const texts[] = {&job->folder, &job->machine, &job->source, &job->binary, &job->log};
  for (int n = 0; n < COUNT_OF(texts); n++) text_free(texts[n]);
  free(job);
  unfreed--;
}

background_job *background_start(const char *folder, const target *target, math_mode math, const char *source) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const int64_t allowed = allowed_jobs();
  background_job *job = calloc(1, sizeof *job);
  if (!job) return NULL;
  pthread_once(&once, watch_process);
  watch_thread();
  unfreed++;
  job->compiler = target->compiler;
  job->math = math;
  if (folder) text_put(&job->folder, folder);
  text_put(&job->machine, target->machine);
  text_put(&job->source, source);
  const bool is_whole = !job->folder.failed && !job->machine.failed && !job->source.failed;
  pthread_mutex_lock(&lock);
  const bool started = is_whole && running < allowed && start_thread(job);
  running += started;
  unlock();
  if (started) return job;
  discard(job);
  return NULL;
}

bool background_is_done(const background_job *job) { return job->is_done; }

static void wait_for(const background_job *job) {
  pthread_mutex_lock(&lock);
  while (!job->is_done) pthread_cond_wait(&job_ended, &lock);
  unlock();
}

status background_collect(background_job *job, text *binary, text *log, error *error) {
  wait_for(job);
  if (job->result != OK) compile(job);
  if (job->result != OK) *error = job->error;
  text_truncate(binary, 0);
  text_append(binary, text_string(&job->binary), job->binary.length);
  text_put(log, text_string(&job->log));
  return binary->failed || log->failed ? OUT_OF_MEMORY(error) : job->result;
}

void background_free(background_job *job) {
  if (!job) return;
  wait_for(job);
  discard(job);
}
