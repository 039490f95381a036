// Fourier transforms: making the user's plan, and checking the views of a call against it.
#include "src/numerics/fft.h"
#include "src/data/type.h"

#include <inttypes.h>

// ---- The plan ----

static void fft_destroy(void *fft) { table_free(&((kpl_fft *)fft)->kept, kpl_release); }

bool fft_has_axis(const kpl_fft *fft, int d) {
  for (int n = 0; n < fft->axis_count; n++)
    if (fft->axes[n] == d) return true;
  return false;
}

static status read_axes(kpl_engine *engine, const kpl_view_facts *like, const kpl_fft_options *options, kpl_fft *fft) {
  const int count = options->axes ? options->axis_count : like->rank;
  if (count < 1 || count > MAX_FFT_AXES)
    return REFUSE(engine, "a transform has 1 to %d axes, not %d%s", MAX_FFT_AXES, count,
                  options->axes || !count ? "" : "; choose some with the option axes");
  for (int n = 0; n < count; n++) {
    const int64_t axis = options->axes ? options->axes[n] : n, d = axis < 0 ? axis + like->rank : axis;
    if (d < 0 || d >= like->rank)
      return REFUSE(engine, "view '%s' has rank %d, so it has no axis %" PRId64 "; they count from 0", like->label,
                    like->rank, axis);
    if (fft_has_axis(fft, (int)d)) return REFUSE(engine, "axis %" PRId64 " is given twice", d);
    if (!like->extents[d]) return REFUSE(engine, "axis %" PRId64 " of view '%s' has no points", d, like->label);
    if (fft->has_same_bits && like->extents[d] > MAX_SAME_BITS_POINTS)
      return REFUSE(engine, "axis %" PRId64 " of view '%s' has over 2^32 points, the most for the same bits", d,
                    like->label);
    fft->axes[fft->axis_count++] = (int)d;
  }
  return OK;
}

kpl_status kpl_fft_create(kpl_engine *engine, kpl_view *like, const kpl_fft_options *given, kpl_fft **result) {
  kpl_fft_options options;
  TRY(options_read(engine, given, &options, sizeof options));
  if (options.flags & ~(uint64_t)KPL_FFT_SAME_BITS) return REFUSE(engine, "a plan has an unknown flag");
  TRY(check_maths_type(engine, like));
  const kpl_type *type = like->facts.type;
  const bool is_real = type->kind != KPL_COMPLEX;
  kpl_fft model = {.facts = {.type = type,
                             .spectrum_type = is_real ? type_number(KPL_COMPLEX, 2 * type->size) : type,
                             .rank = like->facts.rank},
                   .estimates = options.estimate,
                   .has_same_bits = options.flags & KPL_FFT_SAME_BITS};
  TRY(read_axes(engine, &like->facts, &options, &model));
  memcpy(model.facts.extents, like->facts.extents, like->facts.rank * sizeof(int64_t));
  memcpy(model.facts.spectrum_extents, model.facts.extents, sizeof model.facts.extents);
  const int halved = model.axes[model.axis_count - 1];
  if (is_real) model.facts.spectrum_extents[halved] = model.facts.extents[halved] / 2 + 1;
  kpl_fft *fft = object_create(engine, sizeof *fft, fft_destroy);
  if (!fft) return NO_MEMORY_IN(engine);
  model.object = fft->object;
  *fft = model;
  *result = fft;
  return OK;
}

const kpl_fft_facts *kpl_fft_describe(const kpl_fft *fft) { return &fft->facts; }

// ---- A call ----

static status check_side(kpl_engine *engine, const kpl_fft_facts *plan, const kpl_view *view, bool is_spectrum) {
  TRY(check_maths_type(engine, view));
  const kpl_view_facts *facts = &view->facts;
  const kpl_type *type = is_spectrum ? plan->spectrum_type : plan->type;
  const int64_t *extents = is_spectrum ? plan->spectrum_extents : plan->extents;
  if (facts->type == type && facts->rank == plan->rank &&
      memcmp(facts->extents, extents, plan->rank * sizeof *extents) == 0)
    return OK;
  return REFUSE(engine, "the plan's %s is %s of shape %s, but view '%s' is %s of shape %s",
                is_spectrum ? "spectrum" : "signal", type->name, phrase_of_list(extents, plan->rank).text, facts->label,
                facts->type->name, phrase_of_list(facts->extents, facts->rank).text);
}

static status run(kpl_engine *engine, kpl_space *space, fft_request request, kpl_view *from, kpl_view *to) {
  if (!request.fft || request.fft->object.engine != engine) return REFUSE(engine, "the plan is not of this engine");
  TRY(check_side(engine, &request.fft->facts, from, request.is_inverse));
  TRY(check_side(engine, &request.fft->facts, to, !request.is_inverse));
  const char *label = request.is_inverse ? "kpl.fft.inverse" : "kpl.fft.forward";
  maths_call call = {engine, space, label, {{.given = to}, {.given = from}}, .count = 2};
  return run_call(&call, request.fft->has_same_bits ? transform_by_kernels : transform_by_library, &request);
}

kpl_status kpl_fft_forward(kpl_engine *engine, kpl_space *space, kpl_fft *fft, kpl_view *from, kpl_view *to) {
  return run(engine, space, (fft_request){fft, false}, from, to);
}

kpl_status kpl_fft_inverse(kpl_engine *engine, kpl_space *space, kpl_fft *fft, kpl_view *from, kpl_view *to) {
  return run(engine, space, (fft_request){fft, true}, from, to);
}
