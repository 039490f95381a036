// What the whole-view algorithms share: the table's rows, the state of one call, and a way to launch.
#ifndef KPL_ALGO_H
#define KPL_ALGO_H

#include "jit/recipe.h"
#include "src/data/type.h"
#include "src/data/view.h"

enum { MAX_VIEWS = 4, MAX_HELD = 16, MAX_KERNEL_ARGS = 24 };

typedef struct job job;
typedef status driver(job *job);

enum {
  COUNTED = 1 << 0,      // the count operand says how many elements take part
  IN_PLACE = 1 << 1,     // an output may be the very same elements as an input
  ANY_OVERLAP = 1 << 2,  // or any of them
  STAGED = 1 << 3,       // if so, the kernel reads a copy of the input
  SHORT_OUTPUT = 1 << 4, // the driver finds out how long the outputs must be
  ANY_TYPES = 1 << 5,    // the views' types need not be alike
  DRAWS = 1 << 6,        // the expression runs once an element, so it may draw random numbers
  NEGATED = 1 << 7,      // it looks for, or keeps, the elements that fail the test
  BACKWARD = 1 << 8,     // it works from the end
  OR_END = 1 << 9,       // finding nothing gives the end
  EXCLUSIVE = 1 << 10    // of a scan
};

typedef struct algorithm {
  kpl_algorithm_facts facts;
  driver *run;
  const char *code; // the statements that the driver sets into its kernel, as $2
  unsigned flags;
} algorithm;

// The form with this many views; or else another of that name, or NULL.
const algorithm *algorithm_find(const char *name, int view_count);
int count_letters(const char *operands, const char *letters);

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
typedef struct kernel {
  const char *body, *pieces[3];  // $2 to $4; like the body, they may hold $0 and $1
  kpl_arg args[MAX_KERNEL_ARGS]; // up to the first with no name
  bool bare;
  int64_t lo, hi, team_size; // a range, unless there is a team size
  int resident;              // the teams that should fit a GPU's multiprocessor at once, or 0
  bool heavy;                // each iteration is worth a thread
  const char *reducer;       // over `type`; it is a scan if there is no `result`
  const kpl_type *type;
  void *result;
} kernel;

status job_launch(job *job, const kernel *kernel);

// A launch reads a scalar's variable, so the same kernel can be launched again with new values.
#define ARG_VIEW(name, view) ((kpl_arg){name, KPL_ARG_VIEW, view, NULL})
#define ARG_INT(name, variable) ((kpl_arg){name, KPL_ARG_SCALAR, &(variable), TYPE_INT64})
#define ARG_BOOL(name, variable) ((kpl_arg){name, KPL_ARG_SCALAR, &(variable), type_number(KPL_BOOL, 1)})
#define ARG_CONSTANT(name, value) ((kpl_arg){name, KPL_ARG_CONSTANT, &(int32_t){value}, type_number(KPL_SIGNED, 4)})
#define ARG_SCRATCH(name, type, level, count) \
  ((kpl_arg){name, KPL_ARG_SCRATCH, &(kpl_scratch){level, 1, {count}}, type})
// What jit/kernels/builtins/sort.h needs, for keys that have been retyped as unsigned.
#define ARG_ORDER(kind) \
  ARG_CONSTANT("kpl_signed", (kind) == KPL_SIGNED), ARG_CONSTANT("kpl_floating", (kind) == KPL_FLOATING)

// Starts the body of a kernel whose range is in the user's indices.
#define AT_OFFSET "const int64_t kpl_j = i - kpl_first;\n"

// search.c. The code sets `kpl_hit` for the element at `kpl_j`.
driver run_count, run_find, run_none, run_any, run_equal, run_mismatch, run_lexicographical, run_is_partitioned;
driver run_bound, run_bounds;

// map.c. The code does the work for the element at `kpl_j`.
driver run_map, run_sequence, run_rotate, run_rotate_copy, run_shift, run_gather, run_scatter;

// compact.c. The code sets `kpl_hit` for the element `x`, which is at `kpl_j`.
driver run_select, run_partition_copy, run_stable_partition;

// fold.c. The code sets `kpl_item` to the term at `kpl_j`.
driver run_reduce, run_scan, run_reduce_by_key, run_extreme, run_extremes;

// sort.c
driver run_sort;

#endif
