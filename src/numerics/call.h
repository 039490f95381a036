// One call for a transform or a product, which is usually to the space's own library.
//
// The library works on the user's views where it can. Any other view is *staged*: a dense stand-in, in the instance's
// workspace, takes its place. A library's plan or handle is wrapped as an allocation with no bytes, so that queued work
// and graphs keep it alive as they do memory.
#ifndef KPL_SRC_NUMERICS_CALL_H
#define KPL_SRC_NUMERICS_CALL_H

#include "backends/maths.h"
#include "src/data/view.h"
#include "src/launch/command.h"

enum { MAX_OPERANDS = 3, WORKSPACE_ALIGNMENT = 256 };

typedef struct operand {
  kpl_view *given;
  kpl_view_facts shape; // as the library will see it
  bool is_staged;
  kpl_view *stand_in;
} operand;

typedef struct maths_call {
  kpl_engine *engine;
  kpl_space *space; // may be NULL at first
  const char *label;
  operand operands[MAX_OPERANDS]; // the first is the result
  int count;
  allocation *workspace; // a reference to what holds the stand-ins and the work, once there are any
} maths_call;

// Checks the views, chooses the instance, and does `work` there, in order and between tool events.
status run_call(maths_call *call, status (*work)(maths_call *call, void *data), void *data);

// Gives the operand dense strides, with its dimensions in this order.
void stage_operand(operand *operand, const int *slowest_first);
// Makes the stand-ins, and `work_bytes` for the library.
status make_stand_ins(maths_call *call, size_t work_bytes, void **work);
// to = from * factor. The views have the same indices, and may be one. A NULL factor is 1.
status copy_scaled(const maths_call *call, kpl_view *to, kpl_view *from, const kpl_type *type, const void *factor);
// `resource` may be NULL.
status submit_to_library(maths_call *call, allocation *resource, library_function *function, const void *params,
                         size_t size);
status resource_create(kpl_space *space, void (*release)(void *owner), void *owner, allocation **resource);

// Refuses a view that is not of float, double, complex64 or complex128.
status check_maths_type(kpl_engine *engine, const kpl_view *view);

#endif
