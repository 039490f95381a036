// A job is one call of a whole-view algorithm. These are the services that its method uses.
#ifndef KPL_SRC_ALGO_JOB_H
#define KPL_SRC_ALGO_JOB_H

#include "jit/files.h"
#include "src/algo/table.h"
#include "src/data/type.h"
#include "src/data/view.h"

enum { MAX_VIEWS = 4, MAX_HELD = 16, MAX_KERNEL_ARGS = 24 };

struct job {
  kpl_engine *engine;
  kpl_space *space;
  const algorithm *algorithm;
  const kpl_algorithm_call *call;
  int64_t n;                   // the elements that take part
  kpl_view *views[MAX_VIEWS];  // the parts of the operands that do, indexed from 0
  int64_t begins[MAX_VIEWS];   // the user's index of each part's first element
  const kpl_type *type;        // of the values, and of a running total
  const kpl_source *source[2]; // the expressions or their defaults: $0 and $1
  int64_t answers[2];          // indices count from 0; the first starts as `n`
  kpl_view *held[MAX_HELD];    // released when the call ends
  int held_count;
};

static inline bool has_flag(const job *job, unsigned flag) { return job->algorithm->flags & flag; }
static inline const kpl_type *element_of(const kpl_view *view) { return view->facts.type; }
static inline int64_t length_of(const kpl_view *view) { return view->facts.size; }

// Enough zeros for any struct, with a count beside it.
extern const char zero_value[];

// Views that last until the call ends. A part is `count` elements from offset `first`, indexed from 0.
status job_part(job *job, kpl_view *view, int64_t first, int64_t count, kpl_view **part);
status job_temporary(job *job, const kpl_type *type, int64_t count, kpl_view **view);
// The same bytes, as another type of the same size.
status job_retype(job *job, kpl_view *view, const kpl_type *type, kpl_view **result);
status job_clear(job *job, kpl_view *view);

// Checks of the operands, by their place among the call's views.
status need_room(job *job, int view, int64_t count);
status need_alike(job *job, int a, int b);
status need_indices(job *job, int view);

// Every kernel sees `kpl_n`, `kpl_first` (the user's index of element 0), and the user's names; and, unless it is
// `bare`, the views as `kpl_a` to `kpl_d` and the values as `kpl_u` and `kpl_v`, with zeros for those left out.
typedef struct launch_request {
  const char *body, *pieces[3];  // $2 to $4; like the body, they may keep_until_end $0 and $1
  kpl_arg args[MAX_KERNEL_ARGS]; // up to the first with no name
  bool bare;
  int64_t lo, hi, team_size; // a range, unless there is a team size
  int resident;              // the teams that should fit a GPU's multiprocessor at once, or 0
  bool heavy;                // each iteration is worth a thread
  const char *reducer;       // over `type`; it is a scan if there is no `result`
  const kpl_type *type;
  void *result;
} launch_request;

status job_launch(job *job, const launch_request *request);

// A launch reads a scalar's variable, so the same kernel can be launched again with new values.
#define ARG_VIEW(name, view) ((kpl_arg){name, KPL_ARG_VIEW, view, NULL})
#define ARG_INT(name, variable) ((kpl_arg){name, KPL_ARG_SCALAR, &(variable), TYPE_INT64})
#define ARG_BOOL(name, variable) ((kpl_arg){name, KPL_ARG_SCALAR, &(variable), type_number(KPL_BOOL, 1)})
#define ARG_CONSTANT(name, value) ((kpl_arg){name, KPL_ARG_CONSTANT, &(int32_t){value}, type_number(KPL_SIGNED, 4)})
#define ARG_SCRATCH(name, type, level, count) \
  ((kpl_arg){name, KPL_ARG_SCRATCH, &(kpl_scratch){level, 1, {count}}, type})
// What jit/kernels/builtins/sort.h needs, for keys that have been retyped as unsigned.
#define ARG_KEY_KIND(kind) \
  ARG_CONSTANT("kpl_signed", (kind) == KPL_SIGNED), ARG_CONSTANT("kpl_floating", (kind) == KPL_FLOATING)

// Starts the body of a kernel whose range is in the user's indices.
#define AT_OFFSET "const int64_t kpl_j = i - kpl_first;\n"

#endif
