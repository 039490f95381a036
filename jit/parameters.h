// Declares what a kernel is given: the types of its arguments, and the parameters that a launch packs. The files in
// src/launch/arguments/ write each kind's own part, with the helpers here.
#ifndef KPL_JIT_PARAMETERS_H
#define KPL_JIT_PARAMETERS_H

#include "jit/writer.h"

// Whether the compiler is told that nothing changes the view while the kernel runs.
bool is_only_read(const writer *writer, const parameter *view);
void declare_parameters(writer *writer);

// The type's name for use among the arguments, one of which may hide a struct's name, but not its tag.
const char *spell_type(writer *writer, const c_type *type);

// For a kind that `is_indexed`. A view of rank 0 is kept as one of a single element.
static inline int kept_rank(const argument_traits *traits) { return traits->rank ? traits->rank : 1; }
// Such as kpl_ref2_double.
const char *ref_type_of(writer *writer, const parameter *parameter);
// For scratch whose shape is compiled in. Dimension -1 gives its size.
int64_t tile_stride(const parameter *scratch, int d);
// The field kpl_argN, which holds a stride, an extent and a first index for each dimension.
void declare_shape(writer *writer, const parameter *parameter);
// The name as a ref over the pointer kpl_pN, and as the macro that reaches an element.
void declare_indexed(writer *writer, const parameter *parameter);
// Only the macro, which goes by kpl_pN and by the ref kpl_viewN.
void define_accessor(writer *writer, const parameter *parameter, const char *name);

#endif
