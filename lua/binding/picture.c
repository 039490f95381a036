// kpl.io.save_png: a rank-2 view as a heat map. libpng is opened on first use, so that nothing else needs it.
#include "lua/binding/picture.h"
#include "lua/binding/colours.h"
#include "lua/binding/memory.h"
#include "lua/binding/views.h"

#ifndef KPL_HAVE_PNG

int save_png(lua_State *L) { raise_error(L, "this kpl was built without libpng's header, png.h"); }

#else

#include "base/files.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <png.h>

// The colour after the last level is for NaN, and is transparent.
enum { LEVELS = 255, LONGEST_SIDE = 1000000 };

// NaN if the option is not given.
static double check_limit(lua_State *L, const char *key, const char *what) {
  if (!push_option(L, 3, key)) return NAN;
  const double limit = check_number(L, -1, what);
  if (!isfinite(limit)) raise_expected(L, -1, what, "a finite number");
  return limit;
}

// Overwrites the elements with one byte each. A limit that is NaN comes from the finite elements.
static void quantize(const number_format *format, char *bytes, int64_t count, double low, double high) {
  double least = INFINITY, most = -INFINITY;
  for (int64_t n = 0; n < count; n++) {
    const double x = format->to_double(bytes + n * format->size);
    if (!isfinite(x)) continue;
    least = fmin(least, x);
    most = fmax(most, x);
  }
  if (isnan(low)) low = fmin(least, high);
  if (isnan(high)) high = fmax(most, low);
  for (int64_t n = 0; n < count; n++) {
    const double x = format->to_double(bytes + n * format->size);
    // Halves, so that the differences cannot overflow.
    const double t = x <= low ? 0 : x >= high ? 1 : (x / 2 - low / 2) / (high / 2 - low / 2);
    ((uint8_t *)bytes)[n] = isnan(x) ? LEVELS : (uint8_t)lround(fmin(t, 1) * (LEVELS - 1));
  }
}

static char *push_enlarged(lua_State *L, const char *pixels, int64_t rows, int64_t columns, int64_t scale) {
  char *enlarged = lua_newbuffer(L, rows * columns * scale * scale), *to = enlarged;
  for (int64_t row = 0; row < rows * scale; row++)
    for (int64_t column = 0; column < columns; column++, to += scale)
      memset(to, pixels[row / scale * columns + column], scale);
  return enlarged;
}

static void write_file(lua_State *L, const char *path, const void *bytes, size_t count) {
  draft draft;
  if (draft_open(&draft, path, 0666)) {
    remove_dead_drafts(&draft);
    if (!write_all(draft.descriptor, bytes, count))
      draft_abandon(&draft);
    else if (draft_publish(&draft, true))
      return;
  }
  raise_error(L, "cannot write %s: %s", path, strerror(errno));
}

int save_png(lua_State *L) {
  take_arguments(L, 3);
  const char *path = check_string(L, 1, "the path");
  kpl_view *view = check_view(L, 2, "the second argument");
  const kpl_view_facts facts = *kpl_view_describe(view);
  check_options(L, 3, (const char *const[]){"min", "max", "scale", NULL});
  const int64_t scale = push_option(L, 3, "scale") ? check_positive(L, -1, "option scale") : 1;
  const double low = check_limit(L, "min", "option min"), high = check_limit(L, "max", "option max");
  if (low >= high) raise_error(L, "option min, %g, must be below option max, %g", low, high);
  if (facts.rank != 2) raise_error(L, "view '%s' has rank %d, but a picture needs rank 2", facts.label, facts.rank);
  if (facts.type->kind == KPL_STRUCT) raise_error(L, "view '%s' holds structs, not numbers", facts.label);
  if (facts.type->kind == KPL_COMPLEX)
    raise_error(L, "view '%s' holds complex numbers; draw one part, such as view:field(\"re\")", facts.label);
  if (facts.size == 0) raise_error(L, "view '%s' is empty", facts.label);
  if (max64(facts.extents[0], facts.extents[1]) > LONGEST_SIDE / scale)
    raise_error(L, "view '%s' is too large: a picture has at most %d pixels a side", facts.label, LONGEST_SIDE);
  if (scale > 1 && facts.size * scale * scale > INT32_MAX)
    raise_error(L, "option scale is too large: the picture would have over %d pixels", INT32_MAX);

  void *library = dlopen("libpng16.so.16", RTLD_NOW);
  __typeof__(png_image_write_to_memory) *encode = library ? dlsym(library, "png_image_write_to_memory") : NULL;
  if (!encode) raise_error(L, "this needs libpng: %s", dlerror());

  char *pixels = push_elements(L, view);
  quantize(format_of(facts.type), pixels, facts.size, low, high);
  if (scale > 1) pixels = push_enlarged(L, pixels, facts.extents[0], facts.extents[1], scale);
  uint8_t palette[LEVELS + 1][4] = {{0}};
  for (int level = 0; level < LEVELS; level++) heat_colour(level / (LEVELS - 1.0), palette[level]);
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)(facts.extents[1] * scale),
                     .height = (png_uint_32)(facts.extents[0] * scale),
                     .format = PNG_FORMAT_RGBA_COLORMAP,
                     .colormap_entries = LEVELS + 1};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  void *encoded = lua_newbuffer(L, size);
  if (!encode(&image, encoded, &size, 0, pixels, 0, palette)) raise_error(L, "libpng failed: %s", image.message);
  write_file(L, path, encoded, size);
  return 0;
}

#endif
