// DLPack: lending views to other array libraries, and borrowing their arrays. Nothing is copied.
#include "lua/binding/dlpack.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

#ifndef KPL_HAVE_DLPACK

int view_to_dlpack(lua_State *L) { raise_error(L, "this kpl was built without DLPack's header, dlpack/dlpack.h"); }
int from_dlpack(lua_State *L) { return view_to_dlpack(L); }
void collect_loans(lua_State *L) { (void)L; }
void cancel_loans(binding *binding) { (void)binding; }

#else

#include <dlpack/dlpack.h>
#include <stdatomic.h>
#include <stdlib.h>

// kDLBool, which headers before DLPack 0.8 lack.
enum { BOOL_CODE = 6 };

// DLManagedTensorVersioned, which headers before DLPack 1.0 lack.
typedef struct versioned_tensor {
  uint32_t major, minor;
  void *manager_ctx;
  void (*deleter)(struct versioned_tensor *self);
  uint64_t flags;
  DLTensor dl_tensor;
} versioned_tensor;
enum { MAJOR_VERSION = 1, FLAG_READ_ONLY = 1 };

// Whether the options, in the second argument, ask for that struct.
static bool check_versioned(lua_State *L) {
  check_options(L, 2, (const char *const[]){"version", NULL});
  if (!push_option(L, 2, "version")) return false;
  if (check_integer(L, -1, "option version") != MAJOR_VERSION) raise_expected(L, -1, "option version", "1");
  return true;
}

static const uint8_t codes[] = {[KPL_BOOL] = BOOL_CODE,
                                [KPL_SIGNED] = kDLInt,
                                [KPL_UNSIGNED] = kDLUInt,
                                [KPL_FLOATING] = kDLFloat,
                                [KPL_COMPLEX] = kDLComplex};

// The first row that fits is the one.
static const struct {
  DLDeviceType device;
  const char *vendor;
  kpl_memory memory;
} places[] = {
    {kDLCPU, "", KPL_MEMORY_HOST},
    {kDLCUDA, "cuda", KPL_MEMORY_DEVICE},
    {kDLCUDAHost, "cuda", KPL_MEMORY_PINNED},
    {kDLCUDAManaged, "cuda", KPL_MEMORY_MANAGED},
    {kDLROCM, "hip", KPL_MEMORY_DEVICE},
    {kDLROCMHost, "hip", KPL_MEMORY_PINNED},
    {kDLROCM, "hip", KPL_MEMORY_MANAGED},
};

// ---- Lending ----

// The borrower may give a view back on any thread and at any time, even after the Lua state is closed. So its deleter
// only leaves a mark, and the state releases the view at its next call. Whoever finishes second frees the loan.
typedef struct loan {
  union {
    DLManagedTensor plain;
    versioned_tensor versioned;
  } tensor;
  int64_t shape[KPL_MAX_RANK], strides[KPL_MAX_RANK];
  kpl_view *view;
  struct loan *next;
  atomic_bool half_done;
} loan;

// Spares a state the walk over its loans when none has come back.
static atomic_uint loans_returned;

static void finish_loan(loan *loan) {
  if (atomic_exchange(&loan->half_done, true)) free(loan);
}

static void give_back(loan *loan) {
  finish_loan(loan);
  loans_returned++;
}

static void give_back_plain(DLManagedTensor *tensor) { give_back(tensor->manager_ctx); }
static void give_back_versioned(versioned_tensor *tensor) { give_back(tensor->manager_ctx); }

void collect_loans(lua_State *L) {
  binding *binding = binding_of(L);
  const unsigned returned = loans_returned;
  if (returned == binding->loans_seen || binding->callback_depth > 0) return;
  binding->loans_seen = returned;
  for (loan **link = &binding->loans; *link;) {
    loan *loan = *link;
    if (!loan->half_done) {
      link = &loan->next;
      continue;
    }
    *link = loan->next;
    release_object(L, loan->view);
    free(loan);
  }
}

void cancel_loans(binding *binding) {
  while (binding->loans) {
    loan *loan = binding->loans;
    binding->loans = loan->next;
    if (binding->is_shared) kpl_release(loan->view);
    finish_loan(loan);
  }
}

static DLDevice device_of(const kpl_view_facts *facts) {
  const kpl_space_facts *space = kpl_space_describe(facts->space);
  for (int n = 0; n < COUNT_OF(places); n++)
    if (places[n].memory == facts->memory && starts_with(space->name, places[n].vendor))
      return (DLDevice){places[n].device, facts->memory == KPL_MEMORY_PINNED ? 0 : space->device};
  return (DLDevice){kDLCPU, 0};
}

int view_to_dlpack(lua_State *L) {
  take_arguments(L, 2);
  kpl_view *view = check_view(L, 1, "self");
  const bool versioned = check_versioned(L);
  const kpl_view_facts *facts = kpl_view_describe(view);
  if (facts->type->kind == KPL_STRUCT) raise_error(L, "view '%s' holds structs, which DLPack lacks", facts->label);
  if (facts->read_only && !versioned)
    raise_error(L, "view '%s' is read-only, which DLPack can say only with {version = 1}", facts->label);
  check_status(L, kpl_view_wait(engine_of(L), view));
  loan *made = calloc(1, sizeof *made);
  if (!made) raise_error(L, "out of memory");
  memcpy(made->shape, facts->extents, sizeof made->shape);
  memcpy(made->strides, facts->strides, sizeof made->strides);
  const DLDataType type = {codes[facts->type->kind], (uint8_t)(8 * facts->type->size), 1};
  const DLTensor tensor = {facts->data, device_of(facts), facts->rank, type, made->shape, made->strides, 0};
  if (versioned)
    made->tensor.versioned =
        (versioned_tensor){MAJOR_VERSION, 0, made, give_back_versioned, facts->read_only ? FLAG_READ_ONLY : 0, tensor};
  else
    made->tensor.plain = (DLManagedTensor){tensor, made, give_back_plain};
  kpl_retain(view);
  made->view = view;
  made->next = binding_of(L)->loans;
  binding_of(L)->loans = made;
  lua_pushlightuserdata(L, &made->tensor);
  return 1;
}

// ---- Borrowing ----

static const kpl_type *type_of(lua_State *L, DLDataType given) {
  for (int kind = 0; kind < COUNT_OF(codes) && given.lanes == 1 && given.bits % 8 == 0; kind++) {
    const number_format *format = number_format_of(kind, given.bits / 8);
    if (codes[kind] == given.code && format) return type_named(L, format->name);
  }
  raise_error(L, "kpl has no type for DLPack's code %d with %d bits and %d lanes", given.code, given.bits, given.lanes);
}

static void find_place(lua_State *L, DLDevice device, kpl_view_options *options) {
  for (int n = 0; n < COUNT_OF(places); n++) {
    if (places[n].device != device.device_type) continue;
    options->memory = places[n].memory;
    if (options->memory == KPL_MEMORY_HOST) return;
    lua_pushfstring(L, "%s:%d", places[n].vendor, device.device_id);
    options->space = check_space(L, -1, "the device");
    return;
  }
  raise_error(L, "kpl has no space for DLPack's device type %d", (int)device.device_type);
}

static void return_plain(void *owner) {
  DLManagedTensor *tensor = owner;
  if (tensor->deleter) tensor->deleter(tensor);
}

static void return_versioned(void *owner) {
  versioned_tensor *tensor = owner;
  if (tensor->deleter) tensor->deleter(tensor);
}

// Notes in `options` how to give it back.
static const DLTensor *check_tensor(lua_State *L, kpl_view_options *options) {
  options->owner = check_pointer(L, 1, "the tensor");
  if (!options->owner) raise_error(L, "the tensor is a null pointer");
  if (!check_versioned(L)) {
    options->release = return_plain;
    return &((const DLManagedTensor *)options->owner)->dl_tensor;
  }
  const versioned_tensor *tensor = options->owner;
  if (tensor->major != MAJOR_VERSION)
    raise_error(L, "the tensor is of DLPack %u.%u, and kpl knows only version 1", tensor->major, tensor->minor);
  options->release = return_versioned;
  options->read_only = tensor->flags & FLAG_READ_ONLY;
  return &tensor->dl_tensor;
}

int from_dlpack(lua_State *L) {
  take_arguments(L, 2);
  kpl_view_options options = {.size = sizeof options};
  const DLTensor *tensor = check_tensor(L, &options);
  if (tensor->ndim < 0 || tensor->ndim > KPL_MAX_RANK)
    raise_error(L, "the tensor has rank %d, but the rank is at most %d", tensor->ndim, KPL_MAX_RANK);
  if (tensor->ndim > 0 && !tensor->shape) raise_error(L, "the tensor has no shape");
  const kpl_type *type = type_of(L, tensor->dtype);
  options.strides = tensor->strides;
  find_place(L, tensor->device, &options);
  void *data = (void *)((uintptr_t)tensor->data + tensor->byte_offset);
  check_status(L, kpl_view_wrap(engine_of(L), data, type, tensor->ndim, tensor->shape, &options, push_view(L)));
  return 1;
}

#endif
