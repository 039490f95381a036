// kpl: Kokkos's programming model, with kernels compiled at run time. This is the engine's public header.
//
// Errors.   A function that can fail returns a kpl_status, and kpl_error() then has the words. A refused call changes
//           no data, and the engine stays usable.
// Threads.  An engine, with everything made from it, is for one thread at a time. Engines share nothing.
// Owners.   A function that hands out a view, pool, list, map, graph or new instance hands out a reference, which
//           kpl_release() gives back. Types, sources, reducers and default instances live as long as their engine.
//           Strings and arrays that a function is given are copied or no longer needed when it returns.
// Blocking. Work on a CPU is done when its call returns. Work on a GPU is queued, in order within an instance. A
//           function waits for queued work only where it says so.
// Options.  A struct of options starts with its size, and only grows; zero always means the default. Write
//           `kpl_launch launch = {.size = sizeof launch, ...}`. Structs that the engine hands out grow too.
#ifndef KPL_H
#define KPL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KPL_API __attribute__((visibility("default")))

enum { KPL_MAX_RANK = 8, KPL_MAX_ARGS = 128 };

typedef struct kpl_engine kpl_engine;
typedef struct kpl_space kpl_space;
typedef struct kpl_view kpl_view;
typedef struct kpl_source kpl_source;
typedef struct kpl_reducer kpl_reducer;
typedef struct kpl_pool kpl_pool;
typedef struct kpl_graph kpl_graph;
typedef struct kpl_list kpl_list;
typedef struct kpl_map kpl_map;
typedef struct kpl_listener kpl_listener;
typedef struct kpl_contents kpl_contents;
typedef struct kpl_fft kpl_fft;

// ---- Engines ----

typedef int kpl_status;
enum {
  KPL_OK,
  KPL_ERROR_ARGUMENT,    // a mistake in the call
  KPL_ERROR_MEMORY,      // out of memory, or over the limit
  KPL_ERROR_SOURCE,      // the user's C does not compile
  KPL_ERROR_UNAVAILABLE, // a space, compiler or library is not there
  KPL_ERROR_DEVICE,      // a driver failed
  KPL_ERROR_IO,          // a file cannot be read or written
  KPL_ERROR_KERNEL       // a kernel failed a check, or called kpl_abort. A GPU may tell only the next call that waits
};

// What a language binding lends the engine. Any member may be NULL, and none may unwind through the engine.
typedef struct kpl_hooks {
  size_t size;
  void *data;
  // Writes the path of the calling script and returns the line, or 0. It gives default labels and places errors.
  int (*locate)(void *data, char *file, size_t capacity);
  // Views have grown by `growth` bytes since this last returned true: release the unreachable ones, if that is worth
  // its cost. When `urgent`, an allocation fails unless it does.
  bool (*reclaim)(void *data, uint64_t growth, bool urgent);
  // Shows a report, such as a kernel's explanation, or the profile's table when the engine is destroyed.
  void (*report)(void *data, const char *text);
  // Shows a warning about a kernel, which runs but is almost surely wrong. Each comes once, with no newline at its end.
  void (*warn)(void *data, const char *text);
  // Shows the error of a kernel that failed after the last call that waited, when the engine is destroyed.
  void (*fail)(void *data, const char *text);
  // The engine is about to be destroyed. It still works.
  void (*closing)(void *data);
} kpl_hooks;

KPL_API const char *kpl_version(void);

// Reads the settings from the environment; opens no device. After a failure, `*engine` is NULL if memory ran out, and
// otherwise good only for kpl_error() and kpl_engine_destroy().
KPL_API kpl_status kpl_engine_create(const kpl_hooks *hooks, kpl_engine **engine);
// Waits for all work, and frees everything made from the engine, whoever still holds it. Not from inside a listener.
KPL_API void kpl_engine_destroy(kpl_engine *engine);
// For a binding that joins an engine which its host made. The newest hooks that can `locate` a call do so, all get
// `reclaim` and `closing`, and a text goes to the oldest that can show it. They are removed by their `data`.
KPL_API kpl_status kpl_hooks_add(kpl_engine *engine, const kpl_hooks *hooks);
KPL_API void kpl_hooks_remove(kpl_engine *engine, const void *data);
// The words of the latest failure. Valid until the next call.
KPL_API const char *kpl_error(const kpl_engine *engine);
// For a binding that refuses a call by itself.
KPL_API void kpl_error_set(kpl_engine *engine, const char *words);

// Keys: space, threads, checked, digests, explain, profile, tools, also_compile, dump_source, cache_dir, memory_limit,
// cc. Values are spelled as on the command line, with "1" and "0" for on and off; NULL restores the default.
KPL_API kpl_status kpl_configure(kpl_engine *engine, const char *key, const char *value);
// The value that a setting was last given, here or by its variable; NULL for the default. Valid until it changes.
KPL_API const char *kpl_setting(const kpl_engine *engine, const char *key);
// Spaces, compilers and the cache, and why a space is missing, for people to read. Valid until the next call.
KPL_API kpl_status kpl_info(kpl_engine *engine, const char **text);
KPL_API kpl_status kpl_clear_cache(kpl_engine *engine);
// The label of the kernel that the CPU is running; or, during a wait for a GPU, of the latest that was queued; or NULL.
// Safe in a signal handler.
KPL_API const char *kpl_running_kernel(const kpl_engine *engine);

// Count the references to a view, pool, list, map, graph, space, FFT plan or file's contents. Both accept NULL. Queued
// work keeps what it needs.
KPL_API void kpl_retain(void *object);
KPL_API void kpl_release(void *object);
KPL_API kpl_engine *kpl_engine_of(const void *object);

// ---- Spaces ----
// A kpl_space is an instance: one queue on one device. Where a function accepts NULL for one, it picks the default.

typedef struct kpl_space_facts {
  const char *name; // "serial", "openmp", "cuda", "cuda:1", "hip"
  bool is_gpu;
  int device;
  int64_t concurrency;
  uint32_t device_id, instance_id;
  void *stream; // a CUstream or hipStream_t
} kpl_space_facts;

// The default instance of a space, or of the default space if `name` is NULL. Opens the device on first use.
KPL_API kpl_status kpl_space_get(kpl_engine *engine, const char *name, kpl_space **space);
// The default instances of the spaces that work here. The list is the engine's.
KPL_API kpl_status kpl_space_list(kpl_engine *engine, kpl_space *const **spaces, int *count);
// An independent queue on the same device. `stream` is NULL, or points to a stream that stays its owner's.
KPL_API kpl_status kpl_instance_create(kpl_engine *engine, kpl_space *like, void *const *stream, kpl_space **space);
KPL_API const kpl_space_facts *kpl_space_describe(const kpl_space *space);
// Whether a GPU has an instance besides its default one. Launches on such instances are the caller's to order.
KPL_API bool kpl_has_gpu_instances(const kpl_engine *engine);
// Waits for one instance, or for all if `space` is NULL. `label` may be NULL.
KPL_API kpl_status kpl_fence(kpl_engine *engine, kpl_space *space, const char *label);
// Waits for the kernels that are being optimised in the background, so that later launches can be timed. So does a
// fence.
KPL_API void kpl_finish_compiling(kpl_engine *engine);

// ---- Source ----

// C text: a kernel body, or a library that may `use` other libraries. Equal text gives the same source, so this costs
// one hash. Files that it includes with quotes are read now.
KPL_API kpl_status kpl_source_create(kpl_engine *engine, const char *text, size_t length, const kpl_source *const *use,
                                     int use_count, const kpl_source **source);

// ---- Types ----

// A floating-point type of 2 bytes is IEEE 754's binary16. A complex number is laid out as C's and C++'s are.
typedef enum kpl_kind { KPL_BOOL, KPL_SIGNED, KPL_UNSIGNED, KPL_FLOATING, KPL_STRUCT, KPL_ARRAY, KPL_COMPLEX } kpl_kind;

typedef struct kpl_field {
  const char *name;
  const struct kpl_type *type;
  size_t offset;
} kpl_field;

// Made only by the engine. Equal types are the same pointer.
typedef struct kpl_type {
  const char *name;
  kpl_kind kind;
  size_t size, alignment;
  int64_t count;                  // of a struct's fields, or an array's elements
  const kpl_field *fields;        // of a struct; or a complex number's two, "re" and "im"
  const struct kpl_type *element; // of an array
} kpl_type;

// "double", "half", "complex128", "int32", "unsigned", "size_t" and so on.
KPL_API kpl_status kpl_type_get(kpl_engine *engine, const char *name, const kpl_type **type);
// `fields` as in C: "double pos[3], mass; int32_t id;". `copy` is NULL, or a body over `self` and `other`.
KPL_API kpl_status kpl_struct_create(kpl_engine *engine, const char *name, const char *fields, const kpl_source *copy,
                                     const kpl_type **type);

// ---- Views ----

// On a CPU space, every kind is host memory.
typedef enum kpl_memory { KPL_MEMORY_DEVICE, KPL_MEMORY_HOST, KPL_MEMORY_PINNED, KPL_MEMORY_MANAGED } kpl_memory;
typedef enum kpl_layout {
  KPL_LAYOUT_DEFAULT,
  KPL_LAYOUT_RIGHT,
  KPL_LAYOUT_LEFT,
  KPL_LAYOUT_STRIDE,
  KPL_LAYOUT_NATIVE // only as an option: left in a GPU's device or managed memory, and right elsewhere
} kpl_layout;

typedef struct kpl_view_options {
  size_t size;
  const char *label;
  kpl_space *space; // whose memory
  kpl_memory memory;
  kpl_layout layout;
  const int64_t *strides, *begins; // one for each dimension; strides count elements
  bool uninitialized;              // no zero fill, no page touched, and no kernel event
  // Only for kpl_view_wrap: called once, when no view and no queued work needs the memory. Not after a failure.
  void (*release)(void *owner);
  void *owner;
  bool read_only; // likewise: every call that would write to the view, or to a part of it, is refused
} kpl_view_options;

// Fixed for the life of the view, except for what `pending` points to.
typedef struct kpl_view_facts {
  const char *label;
  const kpl_type *type;
  kpl_space *space; // the default instance of the device that holds the memory; for host memory, of a CPU space
  kpl_memory memory;
  kpl_layout layout;
  int rank;
  bool contiguous;
  void *data;   // the first element
  int64_t size; // in elements
  int64_t extents[KPL_MAX_RANK], strides[KPL_MAX_RANK], begins[KPL_MAX_RANK];
  const volatile int *pending; // while this is not 0, call kpl_view_wait() before touching `data`
  bool read_only;
} kpl_view_facts;

// One dimension of a subview: a single index `lo`, the part [lo, hi) in steps of `step`, or all of it. A negative step
// goes down from `lo`, and stops before `hi`.
typedef enum kpl_pick_kind { KPL_PICK_ALL, KPL_PICK_INDEX, KPL_PICK_RANGE } kpl_pick_kind;
typedef struct kpl_pick {
  kpl_pick_kind kind;
  int64_t lo, hi, step;
} kpl_pick;

// `options` may be NULL.
KPL_API kpl_status kpl_view_create(kpl_engine *engine, const kpl_type *type, int rank, const int64_t *extents,
                                   const kpl_view_options *options, kpl_view **view);
// A view over memory that stays its owner's. `data` is the first element. `options` say where the memory is.
// On a GPU, work on the view follows what the vendor's default stream holds now.
KPL_API kpl_status kpl_view_wrap(kpl_engine *engine, void *data, const kpl_type *type, int rank, const int64_t *extents,
                                 const kpl_view_options *options, kpl_view **view);
KPL_API const kpl_view_facts *kpl_view_describe(const kpl_view *view);
// Same memory, type, extents and strides.
KPL_API bool kpl_view_same(const kpl_view *a, const kpl_view *b);
// Whether the stretches of memory that they span meet. Views that are interleaved do so, and may share no element.
KPL_API bool kpl_view_overlaps(const kpl_view *a, const kpl_view *b);
// Where a copy or an algorithm on these views runs if it names no space: on the instance of the graph that is being
// recorded, or the default space, if that can access them all; and otherwise where they are. It hands out no reference.
KPL_API kpl_status kpl_space_for_views(kpl_engine *engine, kpl_view *const *views, int count, kpl_space **space);

// Other views of the same memory. A NULL `begins` means zeros; a NULL `order` reverses the dimensions.
KPL_API kpl_status kpl_view_sub(kpl_engine *engine, kpl_view *view, const kpl_pick *picks, int count, kpl_view **part);
KPL_API kpl_status kpl_view_rebase(kpl_engine *engine, kpl_view *view, const int64_t *begins, int count,
                                   kpl_view **result);
KPL_API kpl_status kpl_view_reshape(kpl_engine *engine, kpl_view *view, int rank, const int64_t *extents,
                                    kpl_view **result);
KPL_API kpl_status kpl_view_transpose(kpl_engine *engine, kpl_view *view, const int64_t *order, int count,
                                      kpl_view **result);
// One field of each struct, or "re" or "im" of each complex number. `name` may be a path, such as "velocity.x". Each
// array on the way adds a dimension.
KPL_API kpl_status kpl_view_field(kpl_engine *engine, kpl_view *view, const char *name, kpl_view **field);

// A view of the same bounds in `memory`. KPL_MIRROR_REUSE hands back `view` if it is there already.
enum { KPL_MIRROR_REUSE = 1, KPL_MIRROR_COPY = 2 };
KPL_API kpl_status kpl_view_mirror(kpl_engine *engine, kpl_view *view, kpl_space *space, kpl_memory memory, int flags,
                                   kpl_view **mirror);
// A new view that keeps the common elements.
KPL_API kpl_status kpl_view_resize(kpl_engine *engine, kpl_view *view, int rank, const int64_t *extents,
                                   kpl_view **result);

// Waits for the queued work that uses the view's memory. The next four do so too. After this one, the check `init`
// counts the whole view as written.
KPL_API kpl_status kpl_view_wait(kpl_engine *engine, kpl_view *view);
// One element, bounds-checked, in any memory.
KPL_API kpl_status kpl_view_get(kpl_engine *engine, kpl_view *view, const int64_t *index, int count, void *value);
KPL_API kpl_status kpl_view_set(kpl_engine *engine, kpl_view *view, const int64_t *index, int count, const void *value);
// All elements, to or from a packed host buffer in row-major order.
KPL_API kpl_status kpl_view_read(kpl_engine *engine, kpl_view *view, void *buffer);
KPL_API kpl_status kpl_view_write(kpl_engine *engine, kpl_view *view, const void *buffer);

// With a space, the work is queued there. With NULL, it follows the earlier work on both views, and later work on any
// instance follows it. Overlap acts like memmove. `value` is one element, in host memory.
KPL_API kpl_status kpl_deep_copy(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from);
KPL_API kpl_status kpl_deep_fill(kpl_engine *engine, kpl_space *space, kpl_view *to, const void *value);

// Raw memory, not initialised. Views that wrap it keep it alive past kpl_free(). Unlike a view's, its device
// memory comes from no pool: that is slower to get, and other libraries can share it between processes.
KPL_API kpl_status kpl_malloc(kpl_engine *engine, const char *label, uint64_t bytes, kpl_space *space,
                              kpl_memory memory, void **pointer);
KPL_API kpl_status kpl_free(kpl_engine *engine, void *pointer);

// NumPy's .npy files. Both wait. A failed save leaves the old file whole. `options` may be NULL; `rank` is the length
// of its `strides` and `begins`, which must be the file's rank, or -1 if it has neither.
KPL_API kpl_status kpl_save(kpl_engine *engine, const char *path, kpl_view *view);
KPL_API kpl_status kpl_load(kpl_engine *engine, const char *path, const kpl_view_options *options, int rank,
                            kpl_view **view);

// ---- Other files ----
// All of these wait. A failed save leaves the old file whole, and a refused file leaves `into` as it was.

// One named thing in a file: a view, a string, or one number. The members of the other two are NULL.
typedef struct kpl_entry {
  const char *name;
  kpl_view *view;
  const char *string;
  const kpl_type *type;
  const void *value; // of `type`
} kpl_entry;

typedef enum kpl_format { KPL_NPY, KPL_NPZ, KPL_HDF5, KPL_CSV, KPL_RAW } kpl_format;
typedef enum kpl_csv_header { KPL_HEADER_GUESS, KPL_HEADER_PRESENT, KPL_HEADER_ABSENT } kpl_csv_header;

typedef struct kpl_load_options {
  size_t size;
  kpl_format format;
  const char *name;             // the one entry to load from .npz or HDF5; NULL loads them all
  kpl_view *into;               // takes the elements, in place of a new view
  const kpl_view_options *view; // for new views; or NULL
  int view_rank;                // the length of its `strides` and `begins`, if it has either
  const kpl_type *type;         // of a raw file's elements; or of a CSV's, which are doubles by default
  int rank;                     // of a raw file, which is in column-major order if `view` says KPL_LAYOUT_LEFT
  int64_t extents[KPL_MAX_RANK];
  int64_t skip;            // the bytes before a raw file's elements, or the lines before a CSV's table
  char delimiter, decimal; // of a CSV; kpl finds those that are 0
  kpl_csv_header header;
  const char *const *columns; // the names of the only columns to load, in the order wanted; or NULL
  int column_count;
  // These are for HDF5. An outline reads no dataset: each view has its type and bounds, but strides of 0.
  bool outline;
  int part_rank; // a part of the named dataset is loaded: from `part_lo` up to `part_hi` in so many first dimensions
  int64_t part_lo[KPL_MAX_RANK], part_hi[KPL_MAX_RANK]; // counted from 0
} kpl_load_options;

// `contents` is a reference, which holds the entries and their views. A CSV's view is followed by a string for each
// column, if they have names.
KPL_API kpl_status kpl_load_file(kpl_engine *engine, const char *path, const kpl_load_options *options,
                                 kpl_contents **contents);
KPL_API const kpl_entry *kpl_contents_entries(const kpl_contents *contents, int *count);

// Gives a save its elements, a few MiB at a time, so that no process need hold a whole array. The save's views then
// only give types and bounds, and may have strides of 0.
typedef struct kpl_supplier {
  size_t size;
  void *data;
  // Packs a box of `view` into `elements`, in row-major order. `start` counts from 0. False fails the save.
  bool (*supply)(void *data, const kpl_view *view, const int64_t *start, const int64_t *extents, void *elements);
} kpl_supplier;

// Only HDF5 takes strings and numbers.
KPL_API kpl_status kpl_save_hdf5(kpl_engine *engine, const char *path, const kpl_entry *entries, int count);
KPL_API kpl_status kpl_save_hdf5_from(kpl_engine *engine, const char *path, const kpl_entry *entries, int count,
                                      const kpl_supplier *supplier);
KPL_API kpl_status kpl_save_npz(kpl_engine *engine, const char *path, const kpl_entry *entries, int count,
                                bool compress);
// `names` is NULL, or has `count` names, one for each column.
KPL_API kpl_status kpl_save_csv(kpl_engine *engine, const char *path, kpl_view *view, const char *const *names,
                                int count);

// Fields on a grid; or, with `points`, on particles.
typedef struct kpl_vtk {
  size_t size;
  const kpl_entry *cell, *point;
  int cell_count, point_count;
  int rank;                       // of the grid; 0 is the lowest rank of the fields
  const double *origin, *spacing; // each is NULL, or has a number for each axis
  kpl_view *points;
  const kpl_supplier *supplier; // or NULL
} kpl_vtk;

KPL_API kpl_status kpl_save_vtk(kpl_engine *engine, const char *path, const kpl_vtk *vtk);

// ---- Fourier transforms and products ----
// By default these call the space's own library. They take any layout, and may be recorded. A NULL `space` acts as it
// does for kpl_deep_copy. Their views hold float, double, complex64 or complex128.

enum { KPL_FFT_SAME_BITS = 1 }; // kpl's own kernels do the work, with the same bits on every space

typedef struct kpl_fft_options {
  size_t size;
  const int64_t *axes; // up to 3 dimensions, from 0 or back from -1; NULL is all of them
  int axis_count;
  bool estimate;  // FFTW guesses at the fastest method, and times none
  uint64_t flags; // 0 or KPL_FFT_SAME_BITS
} kpl_fft_options;

typedef struct kpl_fft_facts {
  const kpl_type *type, *spectrum_type;
  int rank;
  int64_t extents[KPL_MAX_RANK], spectrum_extents[KPL_MAX_RANK]; // a real signal's last axis of n becomes n / 2 + 1
} kpl_fft_facts;

// A reference to a plan for signals with the type and extents of `like`. `options` may be NULL.
KPL_API kpl_status kpl_fft_create(kpl_engine *engine, kpl_view *like, const kpl_fft_options *options, kpl_fft **fft);
KPL_API const kpl_fft_facts *kpl_fft_describe(const kpl_fft *fft);
// The inverse divides by the number of points. The views may overlap; if they do not, `from` keeps its values.
KPL_API kpl_status kpl_fft_forward(kpl_engine *engine, kpl_space *space, kpl_fft *fft, kpl_view *from, kpl_view *to);
KPL_API kpl_status kpl_fft_inverse(kpl_engine *engine, kpl_space *space, kpl_fft *fft, kpl_view *from, kpl_view *to);

// c = alpha a b + beta c, for each first index if `c` has rank 3; and y = alpha a x + beta y. `alpha` and `beta` point
// to one element in host memory, or are NULL for 1 and 0.
KPL_API kpl_status kpl_gemm(kpl_engine *engine, kpl_space *space, kpl_view *c, kpl_view *a, kpl_view *b,
                            const void *alpha, const void *beta);
KPL_API kpl_status kpl_gemv(kpl_engine *engine, kpl_space *space, kpl_view *y, kpl_view *a, kpl_view *x,
                            const void *alpha, const void *beta);

// ---- Reducers ----

// "sum", "prod", "min", "max", "land", "lor", "band", "bor", "minmax", "minloc", "maxloc" or "exact_sum". A NULL
// type is the reducer's default.
KPL_API kpl_status kpl_reducer_get(kpl_engine *engine, const char *name, const kpl_type *type,
                                   const kpl_reducer **reducer);
// The result is a struct with these fields, in this order.
KPL_API kpl_status kpl_reducer_combine(kpl_engine *engine, const char *const *names, const kpl_reducer *const *parts,
                                       int count, const kpl_reducer **reducer);
KPL_API kpl_status kpl_reducer_array(kpl_engine *engine, const kpl_reducer *element, int64_t count,
                                     const kpl_reducer **reducer);
// `init` sets `acc` to the identity, and `join` folds `other` into `acc`.
KPL_API kpl_status kpl_reducer_create(kpl_engine *engine, const kpl_type *type, const kpl_source *init,
                                      const kpl_source *join, const kpl_source *const *use, int use_count,
                                      const kpl_reducer **reducer);
// The type of the result.
KPL_API const kpl_type *kpl_reducer_type(const kpl_reducer *reducer);
// Such as "array(sum(int32), 16)".
KPL_API const char *kpl_reducer_name(const kpl_reducer *reducer);
// Folds other[n] into acc[n], for `count` results in host memory. For exact sums, see kpl_join_partials.
KPL_API kpl_status kpl_reducer_join(kpl_engine *engine, const kpl_reducer *reducer, void *acc, const void *other,
                                    int64_t count);

// ---- Random numbers ----

enum { KPL_POOL_STATE_SIZE = 256 };

// `generator` is "philox" (or NULL), "xorshift64" or "xorshift1024".
KPL_API kpl_status kpl_pool_create(kpl_engine *engine, uint64_t seed, const char *generator, kpl_pool **pool);
// A line of text that every later release can restore.
KPL_API kpl_status kpl_pool_save(kpl_engine *engine, kpl_pool *pool, char state[KPL_POOL_STATE_SIZE]);
KPL_API kpl_status kpl_pool_restore(kpl_engine *engine, kpl_pool *pool, const char *state, size_t length);
// Uniform values in [lo, hi). The bounds are both NULL; or point to doubles, int64_ts or uint64_ts, by the kind of the
// view's type. They are doubles for a complex view, and bound each part.
KPL_API kpl_status kpl_fill_random(kpl_engine *engine, kpl_space *space, kpl_view *view, kpl_pool *pool, const void *lo,
                                   const void *hi);

// ---- Lists and hash maps ----
// Kernels fill these. One that is full fails the launch, as kpl_abort does.

// Only the capacity changes.
typedef struct kpl_container_facts {
  const char *label;
  const kpl_type *key_type; // NULL for a list
  const kpl_type *type;     // of the items or the values; NULL for a set
  kpl_space *space;         // the default instance of the device that holds it
  int64_t capacity;
} kpl_container_facts;

// `label` and `space` may be NULL.
KPL_API kpl_status kpl_list_create(kpl_engine *engine, const char *label, const kpl_type *type, int64_t capacity,
                                   kpl_space *space, kpl_list **list);
KPL_API const kpl_container_facts *kpl_list_describe(const kpl_list *list);
// Is queued, and may be recorded.
KPL_API kpl_status kpl_list_clear(kpl_engine *engine, kpl_list *list);
// These wait. The view shares the list's memory, until the list grows.
KPL_API kpl_status kpl_list_size(kpl_engine *engine, kpl_list *list, int64_t *size);
KPL_API kpl_status kpl_list_view(kpl_engine *engine, kpl_list *list, kpl_view **view);
// Keeps the items, and never shrinks. A graph that was recorded before it grew can no longer be launched. It cannot
// grow inside a listener, or inside the hook `reclaim`.
KPL_API kpl_status kpl_list_reserve(kpl_engine *engine, kpl_list *list, int64_t capacity);

// The same for a map, whose keys are integers. A NULL `type` makes a set.
KPL_API kpl_status kpl_map_create(kpl_engine *engine, const char *label, const kpl_type *key_type, const kpl_type *type,
                                  int64_t capacity, kpl_space *space, kpl_map **map);
KPL_API const kpl_container_facts *kpl_map_describe(const kpl_map *map);
KPL_API kpl_status kpl_map_clear(kpl_engine *engine, kpl_map *map);
KPL_API kpl_status kpl_map_size(kpl_engine *engine, kpl_map *map, int64_t *size);
// New views, sorted by key. Either may be NULL. It waits.
KPL_API kpl_status kpl_map_entries(kpl_engine *engine, kpl_map *map, kpl_view **keys, kpl_view **values);
KPL_API kpl_status kpl_map_reserve(kpl_engine *engine, kpl_map *map, int64_t capacity);

// ---- Launches ----

typedef enum kpl_policy_kind { KPL_RANGE, KPL_MDRANGE, KPL_TEAM } kpl_policy_kind;
enum { KPL_AUTO = 0, KPL_AUTO_LANES = -1 }; // for a team size; for a vector length

typedef struct kpl_policy {
  size_t size;
  kpl_policy_kind kind;
  int rank;                                   // of an mdrange
  int64_t lo[KPL_MAX_RANK], hi[KPL_MAX_RANK]; // a range uses the first of each; a league's size is hi[0]
  kpl_space *space;
  const char *names[KPL_MAX_RANK]; // of an mdrange's indices
  int64_t team_size, vector_length;
  bool dynamic; // this and the next two are hints, which never change a result
  int64_t chunk, tile[KPL_MAX_RANK];
  int64_t step;   // of a range, which may be negative; 0 means 1
  kpl_list *list; // makes a range run over the items that this holds when the launch starts, in place of `lo` and `hi`
} kpl_policy;

// Every launch checks its policy too.
KPL_API kpl_status kpl_policy_check(kpl_engine *engine, const kpl_policy *policy);

typedef enum kpl_arg_kind {
  KPL_ARG_VIEW,           // `value` is a kpl_view
  KPL_ARG_SCALAR,         // `value` points to a `type`
  KPL_ARG_CONSTANT,       // the same, fixed at compile time
  KPL_ARG_POOL,           // `value` is a kpl_pool
  KPL_ARG_SCRATCH,        // `value` is a kpl_scratch, whose elements are of `type`
  KPL_ARG_NUMBERS,        // `value` is a kpl_arg_list of doubles
  KPL_ARG_VIEWS,          // `value` is a kpl_arg_list of pointers to views, all of one type and rank
  KPL_ARG_REDUCER,        // `value` is a kpl_reducer, for KPL_TEAM_REDUCE and its kin
  KPL_ARG_MEMBER_SCRATCH, // as KPL_ARG_SCRATCH, but each member has its own
  KPL_ARG_SCATTER,        // `value` is a kpl_scatter
  KPL_ARG_LIST,           // `value` is a kpl_list
  KPL_ARG_MAP             // `value` is a kpl_map
} kpl_arg_kind;

typedef struct kpl_arg_list {
  int64_t count;
  const void *items;
} kpl_arg_list;

typedef struct kpl_scratch {
  int level, rank;
  int64_t extents[KPL_MAX_RANK];
} kpl_scratch;

// A view that the body only adds to. It holds the sums when the launch ends.
typedef struct kpl_scatter {
  size_t size;
  kpl_view *view;
  double max; // if not 0, a bound on the size of a floating-point term, which makes the sums exact
} kpl_scatter;

// A name with dots, such as "gas.gamma", is a field of a record. An argument that the body never reaches is not passed,
// and does not count towards KPL_MAX_ARGS; but a pool still counts the launch.
typedef struct kpl_arg {
  const char *name;
  kpl_arg_kind kind;
  const void *value;
  const kpl_type *type;
} kpl_arg;

// Where part of a result goes. `path` is NULL for all of it, or names a field, such as "energy" or "force.max".
typedef struct kpl_into {
  const char *path;
  kpl_view *view;
} kpl_into;

typedef enum kpl_math { KPL_MATH_STRICT, KPL_MATH_CONTRACT, KPL_MATH_FAST } kpl_math;
typedef enum kpl_checking { KPL_CHECK_DEFAULT, KPL_CHECK_ON, KPL_CHECK_OFF } kpl_checking;

typedef struct kpl_launch {
  size_t size;
  const char *label;
  const kpl_policy *policy;
  const kpl_source *body;
  const kpl_arg *args; // in any order
  int arg_count;
  const kpl_source *const *use;
  int use_count;
  kpl_math math;
  kpl_checking checking;
  const kpl_reducer *reducer; // NULL is a sum of doubles
  void *result;               // host memory for a reduction's result or a scan's total
  const kpl_into *into;
  int into_count;
  const char *checks; // "all", or some of "races,init,nan", in place of the setting's; KPL_CHECK_OFF overrides it
} kpl_launch;

// Each compiles its kernel on first use. It waits only if `result` is set, or in checked mode.
KPL_API kpl_status kpl_parallel_for(kpl_engine *engine, const kpl_launch *launch);
KPL_API kpl_status kpl_parallel_reduce(kpl_engine *engine, const kpl_launch *launch);
KPL_API kpl_status kpl_parallel_scan(kpl_engine *engine, const kpl_launch *launch);

// A reduction in parts, such as one for each MPI rank. A partial result is plain bytes in host memory, aligned to 8, in
// which exact sums are not yet rounded. Only the same release can read it. A NULL reducer is a sum of doubles.
KPL_API size_t kpl_partial_size(const kpl_reducer *reducer);
// As kpl_parallel_reduce, but the result goes only to `partial`. It waits.
KPL_API kpl_status kpl_partial_reduce(kpl_engine *engine, const kpl_launch *launch, void *partial);
// Joins `count` partial results, which lie one after another, from left to right, and spoils the first. The result goes
// to the launch's `result` and `into`; of the rest, only its `reducer` is read. It waits.
KPL_API kpl_status kpl_join_partials(kpl_engine *engine, const kpl_launch *launch, void *partials, int count);

typedef struct kpl_name {
  const char *path; // "dt" or "gas.gamma"
  bool is_optional; // it has a meaning without an argument, such as a library's
} kpl_name;

// The names that a launch's body reaches, for a binding that must look its arguments up. They are sorted, so the fields
// of a record follow its name. The list lives as long as the engine. The launch's own `args` are ignored.
KPL_API kpl_status kpl_launch_names(kpl_engine *engine, const kpl_launch *launch, const kpl_name **names, int *count);

// The number type of a C expression over values of these names and types. A comparison or a logical operator gives a
// bool. It compiles nothing.
KPL_API kpl_status kpl_expression_type(kpl_engine *engine, const kpl_source *expression, const char *const *names,
                                       const kpl_type *const *types, int count, const kpl_type **type);

typedef struct kpl_library_options {
  size_t size;
  const kpl_source *const *use; // other libraries
  int use_count;
  const kpl_type *const *structs; // which every kernel that uses the library then knows by name
  int struct_count;
  const kpl_arg *constants; // scalars of number types, each of which becomes a macro
  int constant_count;
} kpl_library_options;

// As kpl_source_create, for a library that brings structs or constants. `options` may be NULL.
KPL_API kpl_status kpl_library_create(kpl_engine *engine, const char *text, size_t length,
                                      const kpl_library_options *options, const kpl_source **library);

// ---- Launches in one statement ----
// C and C++ make these through the macros of kpl_macros.h.

// An argument that holds its own number, so that it can be made of any expression. It never grows.
typedef struct kpl_named {
  kpl_arg arg;
  int64_t number; // the bytes of a scalar whose `value` is NULL
} kpl_named;

// Neither copies `name`, or counts a reference. The first copies a number, whose `size` is at most 8 bytes.
KPL_API kpl_named kpl_named_number(const char *name, kpl_kind kind, size_t size, const void *number);
KPL_API kpl_named kpl_named_arg(const char *name, kpl_arg_kind kind, const void *value, const kpl_type *type);

typedef enum kpl_pattern { KPL_PATTERN_FOR, KPL_PATTERN_REDUCE, KPL_PATTERN_SCAN } kpl_pattern;

typedef struct kpl_statement {
  size_t size;
  const char *file; // with `line`, the caller's place, for errors and for the default label; or NULL
  int line;
  kpl_pattern pattern;
  const char *label;
  const kpl_policy *policy;
  const char *body;
  const kpl_named *args;
  int arg_count;
  const char *reducer, *type; // a name for kpl_reducer_get, and that of the result's type, by default "double"
  void *result;
  const kpl_launch *rest; // NULL, or the members that are not set above, such as `use`, `math` or another `reducer`
} kpl_statement;

// As kpl_parallel_for and its kin. Equal bodies are compiled once, and a repeated statement allocates nothing.
KPL_API kpl_status kpl_execute(kpl_engine *engine, const kpl_statement *statement);

// ---- Graphs ----

// Between these two, launches and copies are recorded and not run, and calls that would wait or allocate are refused.
// Only an `uninitialized` view can be made meanwhile. A NULL `graph` drops the recording.
KPL_API kpl_status kpl_graph_begin(kpl_engine *engine);
KPL_API kpl_status kpl_graph_end(kpl_engine *engine, kpl_graph **graph);
KPL_API bool kpl_graph_recording(const kpl_engine *engine);
// It may fuse launches, and run several replays in one pass over memory, which changes no bit. The first few replays of
// each such way are timed, and for those it waits.
KPL_API kpl_status kpl_graph_launch(kpl_engine *engine, kpl_graph *graph, int64_t times);

// By default a graph compiles its new kernels once its replays have run long enough to repay that.
typedef enum kpl_optimizing { KPL_OPTIMIZE_DEFAULT, KPL_OPTIMIZE_AT_ONCE, KPL_OPTIMIZE_NEVER } kpl_optimizing;

typedef struct kpl_graph_options {
  size_t size;
  kpl_view *const *discard; // nobody reads these after a replay, so they need not be stored
  int discard_count;
  kpl_optimizing optimize;
} kpl_graph_options;

// As kpl_graph_begin. `options` may be NULL. kpl_graph_end refuses to discard a view whose old values the graph reads.
KPL_API kpl_status kpl_graph_begin_with(kpl_engine *engine, const kpl_graph_options *options);
// What was joined, and what stopped the rest. The text lasts until the next call of this or of kpl_info.
KPL_API kpl_status kpl_graph_explain(kpl_engine *engine, kpl_graph *graph, const char **text);

// ---- Algorithms ----

// One form of an algorithm on rank-1 views. Forms of one name differ in their number of views.
typedef struct kpl_algorithm_facts {
  const char *name;
  // A letter for each operand, in the order of C++ or Thrust. Those after a `[` may be NULL.
  //   r w        a view that is read, or written; R and W if its length is free of the others'
  //   n i        a count; an index of the first view
  //   v o t      a value: of the first view's type; of the last view's; of the call's `type`
  //   u b        an expression over x; over x and y
  //   = < + - *  the same as b, with this operator as the default
  const char *operands;
  // "?" is a bool, and "t" a value of the call's `type`. Otherwise a letter for each int64_t: n is a count, and a digit
  // is an index of that view, or KPL_NOT_FOUND.
  const char *result;
} kpl_algorithm_facts;

#define KPL_NOT_FOUND INT64_MIN

// Each array holds the operands of its kind, in order.
typedef struct kpl_algorithm_call {
  size_t size;
  const char *name;
  kpl_space *space; // NULL acts as it does for kpl_deep_copy
  kpl_view *views[4];
  int64_t number; // the count or index
  const void *values[2];
  const kpl_type *type; // NULL is the first view's
  const kpl_source *expressions[2];
  const kpl_arg *args; // more names for the expressions
  int arg_count;
  void *result; // host memory, or NULL
} kpl_algorithm_call;

// The forms, from 0; NULL after the last. Forms of one name are neighbours.
KPL_API const kpl_algorithm_facts *kpl_algorithm_describe(int index);
// Waits if the result, or a check of the operands, depends on the elements; and in a sort with a comparison.
KPL_API kpl_status kpl_algorithm(kpl_engine *engine, const kpl_algorithm_call *call);

// ---- Tool events ----

enum {
  KPL_KERNELS = 1 << 0,
  KPL_FENCES = 1 << 1,
  KPL_ALLOCS = 1 << 2,
  KPL_COPIES = 1 << 3,
  KPL_REGIONS = 1 << 4,
  KPL_SECTIONS = 1 << 5,
  KPL_MARKS = 1 << 6,
  KPL_METADATA = 1 << 7,
  KPL_TUNING = 1 << 8,
  KPL_COMPILES = 1 << 9,
  KPL_ALL_EVENTS = (1 << 10) - 1
};

// Each kind that ends something follows the kind that begins it.
typedef enum kpl_event_kind {
  KPL_BEGIN_PARALLEL_FOR,
  KPL_END_PARALLEL_FOR,
  KPL_BEGIN_PARALLEL_REDUCE,
  KPL_END_PARALLEL_REDUCE,
  KPL_BEGIN_PARALLEL_SCAN,
  KPL_END_PARALLEL_SCAN,
  KPL_BEGIN_FENCE,
  KPL_END_FENCE,
  KPL_ALLOCATE,
  KPL_DEALLOCATE,
  KPL_BEGIN_DEEP_COPY,
  KPL_END_DEEP_COPY,
  KPL_PUSH_REGION,
  KPL_POP_REGION,
  KPL_CREATE_SECTION,
  KPL_START_SECTION,
  KPL_STOP_SECTION,
  KPL_DESTROY_SECTION,
  KPL_MARK,
  KPL_DECLARE_METADATA,
  KPL_DECLARE_INPUT_TYPE,
  KPL_DECLARE_OUTPUT_TYPE,
  KPL_BEGIN_CONTEXT,
  KPL_END_CONTEXT,
  KPL_REQUEST_VALUES,
  KPL_BEGIN_COMPILE,
  KPL_END_COMPILE
} kpl_event_kind;

typedef enum kpl_tuning_type { KPL_TUNE_DOUBLE, KPL_TUNE_INT64, KPL_TUNE_STRING } kpl_tuning_type;
typedef enum kpl_tuning_category { KPL_CATEGORICAL, KPL_ORDINAL, KPL_INTERVAL, KPL_RATIO } kpl_tuning_category;

typedef union kpl_tuning_datum {
  int64_t integer;
  double real;
  char string[64];
} kpl_tuning_datum;

// The candidates are `set`, if it is not NULL; or else [lo, hi] in steps, if `has_range`; or else anything.
typedef struct kpl_tuning_info {
  size_t size;
  kpl_tuning_type type;
  kpl_tuning_category category;
  const kpl_tuning_datum *set;
  size_t set_count;
  bool has_range;
  kpl_tuning_datum lo, hi, step;
} kpl_tuning_info;

typedef struct kpl_tuning_value {
  uint64_t id;
  kpl_tuning_datum value;
  const kpl_tuning_info *info; // set by the engine
} kpl_tuning_value;

// One side of a copy, or an allocation.
typedef struct kpl_event_memory {
  const char *name;
  kpl_memory memory;
  const kpl_space *space;
  const void *pointer;
} kpl_event_memory;

// Valid only during the callback. An end event repeats its begin event's members.
typedef struct kpl_event {
  kpl_event_kind kind;
  const char *name;          // or a metadata key
  const char *value;         // of metadata
  uint64_t id;               // of a kernel, fence, section, tuning type or context
  uint32_t device_id;        // of a kernel or fence
  kpl_space *space;          // where a kernel or copy runs
  kpl_event_memory to, from; // an allocation is `to`
  uint64_t bytes;
  bool cached; // a compilation's binary came from disk
  const kpl_tuning_info *info;
  const kpl_tuning_value *inputs;
  kpl_tuning_value *outputs; // a listener answers by changing their values
  size_t input_count, output_count;
  int64_t items; // a kernel's iterations or teams, the bytes of a zero fill, or a graph's replays
} kpl_event;

// A callback may call the engine, and may close its own listener. What it does there raises no events. It must not
// release what the call in progress was given.
typedef void kpl_callback(void *data, const kpl_event *event);
KPL_API kpl_status kpl_listen(kpl_engine *engine, uint32_t categories, kpl_callback *callback, void *data,
                              kpl_listener **listener);
KPL_API void kpl_listener_close(kpl_engine *engine, kpl_listener *listener);
// Such as "begin_parallel_for".
KPL_API const char *kpl_event_name(kpl_event_kind kind);

KPL_API kpl_status kpl_region_push(kpl_engine *engine, const char *name);
KPL_API kpl_status kpl_region_pop(kpl_engine *engine);
KPL_API kpl_status kpl_section_create(kpl_engine *engine, const char *name, uint64_t *id);
KPL_API kpl_status kpl_section_start(kpl_engine *engine, uint64_t id);
KPL_API kpl_status kpl_section_stop(kpl_engine *engine, uint64_t id);
KPL_API kpl_status kpl_section_destroy(kpl_engine *engine, uint64_t id);
KPL_API kpl_status kpl_mark(kpl_engine *engine, const char *name);
KPL_API kpl_status kpl_metadata(kpl_engine *engine, const char *key, const char *value);

KPL_API kpl_status kpl_tuning_declare(kpl_engine *engine, const char *name, const kpl_tuning_info *info, bool is_output,
                                      uint64_t *id);
KPL_API kpl_status kpl_tuning_describe(kpl_engine *engine, uint64_t id, const kpl_tuning_info **info);
KPL_API kpl_status kpl_tuning_begin(kpl_engine *engine, uint64_t *context);
KPL_API kpl_status kpl_tuning_set_inputs(kpl_engine *engine, uint64_t context, const kpl_tuning_value *inputs,
                                         size_t count);
// `outputs` hold the defaults, and then the answers.
KPL_API kpl_status kpl_tuning_request(kpl_engine *engine, uint64_t context, kpl_tuning_value *outputs, size_t count);
KPL_API kpl_status kpl_tuning_end(kpl_engine *engine, uint64_t context);

#ifdef __cplusplus
}
#endif

// ---- For C and C++ only ----

#include "kpl_macros.h"

#endif
