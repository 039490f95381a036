// Reads the variables that MPI launchers set, and the CPU quota of the process's control group.
#include "src/node.h"
#include "base/util.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// ---- Launchers ----

// 0 if it is not set.
static int number_in(const char *variable) {
  const char *value = getenv(variable);
  return value ? (int)clamp64(strtol(value, NULL, 10), 0, 1 << 20) : 0;
}

// Flux gives only the totals, and spreads ranks evenly.
static int flux_ranks(const char *variable) {
  return (int)divide_up(number_in(variable), max64(number_in("FLUX_JOB_NNODES"), 1));
}

// Slurm lists every node, as in "4(x3),2".
static int slurm_ranks(const char *variable) {
  char *at = getenv(variable);
  for (int64_t node = number_in("SLURM_NODEID"); at && is_digit(*at);) {
    const long ranks = strtol(at, &at, 10);
    const long nodes = starts_with(at, "(x") ? strtol(at + 2, &at, 10) : 1;
    if (node < nodes) return (int)clamp64(ranks, 0, 1 << 20);
    node -= max64(nodes, 0);
    at += strspn(at, "),");
  }
  return 0;
}

// One launcher may run inside another's job, and inherit its variables. So the outermost come last.
static const struct launcher {
  const char *rank, *ranks; // on this node
  int (*read_ranks)(const char *variable);
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", number_in},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", number_in},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", number_in},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", number_in},
    {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE", number_in},
    {"FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE", flux_ranks},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", slurm_ranks},
};

int job_rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "FLUX_TASK_RANK",
                                          "SLURM_PROCID"};
  for (int n = 0; n < COUNT_OF(variables); n++)
    if (getenv(variables[n])) return number_in(variables[n]);
  return 0;
}

int node_rank(void) {
  for (int n = 0; n < COUNT_OF(launchers); n++)
    if (getenv(launchers[n].rank)) return number_in(launchers[n].rank);
  return 0;
}

static int ranks_on_node(void) {
  int ranks = 0;
  for (int n = 0; n < COUNT_OF(launchers) && !ranks; n++) ranks = launchers[n].read_ranks(launchers[n].ranks);
  return ranks ? ranks : 1;
}

// A rank may be bound to a few cores, so its own mask does not tell. Nor does its parent's, if that is a shell which
// srun has bound.
static int cores_of_launcher(int fallback) {
  cpu_set_t set;
  const int cores = sched_getaffinity(getppid(), sizeof set, &set) == 0 ? CPU_COUNT(&set) : fallback;
  return (int)max64(cores, number_in("SLURM_CPUS_ON_NODE"));
}

// ---- Control groups ----

// The first two numbers of a file; 0 for any that it lacks.
static void read_numbers(const char *folder, const char *name, int64_t numbers[2]) {
  char path[PATH_MAX + 32], line[64] = "", *rest;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (file && !fgets(line, sizeof line, file)) line[0] = '\0';
  if (file) fclose(file);
  numbers[0] = strtoll(line, &rest, 10);
  numbers[1] = strtoll(rest, NULL, 10);
}

// Version 2 keeps the quota and its period in one file, and version 1 in two.
static int64_t quota_in(const char *folder) {
  int64_t quota[2], period[2];
  read_numbers(folder, "cpu.max", quota);
  if (quota[0] <= 0) {
    read_numbers(folder, "cpu.cfs_quota_us", quota);
    read_numbers(folder, "cpu.cfs_period_us", period);
    quota[1] = period[0];
  }
  return quota[0] > 0 && quota[1] > 0 ? divide_up(quota[0], quota[1]) : INT_MAX;
}

// Every group above ours limits it too. Inside a container, only the top one may be there to see.
static int64_t least_quota(const char *root, const char *controllers, const char *group) {
  char folder[PATH_MAX];
  const int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controllers);
  if (top >= (int)sizeof folder) return INT_MAX;
  snprintf(folder + top, sizeof folder - top, "%s", group);
  int64_t least = quota_in(folder);
  for (char *slash = strrchr(folder + top, '/'); slash; slash = strrchr(folder + top, '/')) {
    *slash = '\0';
    least = min64(least, quota_in(folder));
  }
  return least;
}

// In CPUs, rounded up. Each line of the list is "number:controllers:group", and version 2 names no controllers.
static int64_t cpu_quota(const char *root) {
  char line[PATH_MAX];
  snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
  FILE *list = fopen(line, "re");
  int64_t least = INT_MAX;
  while (list && fgets(line, sizeof line, list)) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    if (group && (!*controllers || strstr(controllers, "cpu")))
      least = min64(least, least_quota(root, controllers, group));
  }
  if (list) fclose(list);
  return least;
}

int node_threads(int most, const char *root) {
  if (getenv("OMP_NUM_THREADS")) return most;
  const int ranks = ranks_on_node();
  const int64_t cores = min64(ranks > 1 ? cores_of_launcher(most) : most, cpu_quota(root));
  return (int)clamp64(cores / ranks, 1, most);
}
