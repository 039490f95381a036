// Saves fields in VTK's XML formats: ImageData for a grid, and PolyData for particles. The XML lists the arrays, and
// their bytes follow it, each after its length. A view's first index is x, which VTK wants to vary fastest.
#include "src/data/type.h"
#include "src/io/io.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum { AXES = 3 };

typedef struct data_array {
  kpl_view *whole;            // as it was given; or NULL for the numbers from `first` on
  const char *field;          // the part of its elements that the array holds; or ""
  const kpl_type *type;       // in the file
  int64_t tuples, first;      // a tuple is the components of one cell or point
  int64_t components, padded; // a position is padded with zeros
} data_array;

typedef struct vtk_writer {
  kpl_engine *engine;
  const draft *draft;
  kpl_vtk vtk;
  kpl_supplier supplier;              // zeroed if there is none
  int64_t begins[AXES], points[AXES]; // of the grid; or, first, the number of particles
  text xml;
  arena arena;
  ARRAY(data_array) arrays;
  uint64_t offset; // of the next array's bytes
} vtk_writer;

// ---- Listing the arrays ----

static uint64_t bytes_of(const data_array *array) { return array->tuples * array->padded * array->type->size; }

// A new view of one field of a view's elements, in the file's order.
static status arrange(const vtk_writer *writer, kpl_view *view, const char *field, kpl_view **arranged) {
  kpl_view *numbers = NULL;
  if (*field) TRY(kpl_view_field(writer->engine, view, field, &numbers));
  if (numbers) view = numbers;
  int64_t order[MAX_RANK];
  for (int d = 0; d < view->facts.rank; d++) order[d] = d < writer->vtk.rank ? writer->vtk.rank - 1 - d : d;
  const status result = kpl_view_transpose(writer->engine, view, order, view->facts.rank, arranged);
  kpl_release(numbers);
  return result;
}

static status list_array(vtk_writer *writer, const char *name, data_array array) {
  PUSH(&writer->arena, &writer->arrays, array);
  if (writer->arena.failed) return NO_MEMORY_IN(writer->engine);
  const kpl_kind kind = array.type->kind;
  const char *family = kind == KPL_FLOATING ? "Float" : kind == KPL_SIGNED ? "Int" : "UInt";
  text_printf(&writer->xml, "<DataArray type=\"%s%zu\" Name=\"", family, 8 * array.type->size);
  for (; *name; name++) text_printf(&writer->xml, strchr("<>&\"'", *name) ? "&#%d;" : "%c", *name);
  text_printf(&writer->xml, "\" NumberOfComponents=\"%" PRId64 "\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n",
              array.padded, writer->offset);
  writer->offset += sizeof(uint64_t) + bytes_of(&array);
  return OK;
}

static status list_numbers(vtk_writer *writer, const char *name, kpl_view *view, const char *field,
                           int least_components) {
  kpl_view *arranged;
  TRY(arrange(writer, view, field, &arranged));
  const kpl_view_facts facts = arranged->facts;
  kpl_release(arranged);
  const bool is_half = facts.type->kind == KPL_FLOATING && facts.type->size == 2;
  data_array array = {view, field, is_half ? type_number(KPL_FLOATING, 4) : facts.type, .tuples = 1, .components = 1};
  for (int d = 0; d < facts.rank; d++) *(d < writer->vtk.rank ? &array.tuples : &array.components) *= facts.extents[d];
  if (!array.components) return REFUSE(writer->engine, "'%s' has no components", name);
  array.padded = max64(array.components, least_components);
  return list_array(writer, name, array);
}

// Each number of a struct or of a complex number is an array of its own. `path` leads to a part of the given `type`.
static status list_parts(vtk_writer *writer, const kpl_entry *entry, const char *path, const kpl_type *type) {
  while (type->element) type = type->element;
  for (int n = 0; n < type->count; n++) {
    const char *longer = arena_printf(&writer->arena, "%s.%s", path, type->fields[n].name);
    if (writer->arena.failed) return NO_MEMORY_IN(writer->engine);
    TRY(list_parts(writer, entry, longer, type->fields[n].type));
  }
  if (!is_number(type)) return OK;
  const char *name = arena_printf(&writer->arena, "%s%s", entry->name, path);
  return list_numbers(writer, name, entry->view, *path ? path + 1 : "", 1);
}

// A grid has one point more than it has cells, along each axis.
static status list_fields(vtk_writer *writer, const kpl_entry *entries, int count, bool on_cells) {
  const int rank = writer->vtk.rank;
  int64_t shape[AXES];
  for (int d = 0; d < rank; d++) shape[d] = writer->points[d] - on_cells;
  const char *tag = on_cells ? "CellData" : "PointData";
  text_printf(&writer->xml, "<%s>\n", tag);
  for (const kpl_entry *entry = entries; count > 0; entry++, count--) {
    const kpl_view_facts *facts = &entry->view->facts;
    if (facts->rank < rank || memcmp(facts->extents, shape, rank * sizeof *shape) != 0)
      return REFUSE(writer->engine, "the shape of '%s' is %s, but the %s are %s", entry->name,
                    phrase_of_list(facts->extents, facts->rank).text, on_cells ? "cells" : "points",
                    phrase_of_list(shape, rank).text);
    TRY(list_parts(writer, entry, "", facts->type));
  }
  text_printf(&writer->xml, "</%s>\n", tag);
  return OK;
}

static status list_particles(vtk_writer *writer) {
  kpl_vtk *vtk = &writer->vtk;
  const kpl_view_facts *facts = &vtk->points->facts;
  if (vtk->cell_count || vtk->origin || vtk->spacing)
    return REFUSE(writer->engine, "particles have no cell, origin or spacing; give their fields as point");
  if (facts->rank != 2 || facts->extents[1] > AXES || !is_number(facts->type))
    return REFUSE(writer->engine,
                  "the points must be real numbers of shape {n, 1}, {n, 2} or {n, 3}, not %s of shape %s",
                  facts->type->name, phrase_of_list(facts->extents, facts->rank).text);
  const int64_t count = writer->points[0] = facts->extents[0];
  vtk->rank = 1;
  text_printf(&writer->xml, "<PolyData>\n<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfVerts=\"%" PRId64 "\">\n", count,
              count);
  TRY(list_fields(writer, vtk->point, vtk->point_count, false));
  text_put(&writer->xml, "<Points>\n");
  TRY(list_numbers(writer, "points", vtk->points, "", AXES));
  // ParaView draws only cells, so each particle is one.
  text_put(&writer->xml, "</Points>\n<Verts>\n");
  TRY(list_array(writer, "connectivity", (data_array){NULL, "", TYPE_INT64, count, 0, 1, 1}));
  TRY(list_array(writer, "offsets", (data_array){NULL, "", TYPE_INT64, count, 1, 1, 1}));
  text_put(&writer->xml, "</Verts>\n");
  return OK;
}

// The grid is that of the first field of the lowest rank.
static status measure_grid(vtk_writer *writer) {
  kpl_vtk *vtk = &writer->vtk;
  const kpl_view_facts *model = NULL;
  bool on_cells = false;
  for (int n = 0; n < vtk->cell_count + vtk->point_count; n++) {
    const kpl_view *view = n < vtk->cell_count ? vtk->cell[n].view : vtk->point[n - vtk->cell_count].view;
    if (model && model->rank <= view->facts.rank) continue;
    model = &view->facts;
    on_cells = n < vtk->cell_count;
  }
  if (!model) return REFUSE(writer->engine, "there is nothing to save; give cell, point or points");
  if (!vtk->rank) vtk->rank = (int)clamp64(model->rank, 1, AXES);
  if (vtk->rank < 0 || vtk->rank > AXES) return REFUSE(writer->engine, "a grid has 1 to 3 axes, not %d", vtk->rank);
  if (model->rank < vtk->rank || !model->size)
    return REFUSE(writer->engine, "view '%s' of shape %s cannot fill a grid of rank %d", model->label,
                  phrase_of_list(model->extents, model->rank).text, vtk->rank);
  for (int d = 0; d < AXES; d++) {
    writer->begins[d] = d < vtk->rank ? model->begins[d] : 0;
    writer->points[d] = d < vtk->rank ? model->extents[d] + on_cells : 1;
    if (writer->begins[d] < INT32_MIN || writer->begins[d] + writer->points[d] > INT32_MAX)
      return REFUSE(writer->engine, "the indices of view '%s' do not fit VTK's 32 bits", model->label);
  }
  return OK;
}

static status put_vector(vtk_writer *writer, const char *name, const double *given, double usual) {
  double v[AXES];
  for (int d = 0; d < AXES; d++) {
    v[d] = given && d < writer->vtk.rank ? given[d] : usual;
    if (!isfinite(v[d]) || (usual && !v[d])) return REFUSE(writer->engine, "%s cannot be %g", name, v[d]);
  }
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  if (!plain) return NO_MEMORY_IN(writer->engine);
  const locale_t theirs = uselocale(plain);
  text_printf(&writer->xml, " %s=\"%.17g %.17g %.17g\"", name, v[0], v[1], v[2]);
  uselocale(theirs);
  freelocale(plain);
  return OK;
}

static status list_grid(vtk_writer *writer) {
  const kpl_vtk *vtk = &writer->vtk;
  TRY(measure_grid(writer));
  const char *extent = "";
  for (int d = 0; d < AXES; d++)
    extent = arena_printf(&writer->arena, "%s%s%" PRId64 " %" PRId64, extent, d ? " " : "", writer->begins[d],
                          writer->begins[d] + writer->points[d] - 1);
  text_printf(&writer->xml, "<ImageData WholeExtent=\"%s\"", extent);
  TRY(put_vector(writer, "Origin", vtk->origin, 0));
  TRY(put_vector(writer, "Spacing", vtk->spacing, 1));
  text_printf(&writer->xml, ">\n<Piece Extent=\"%s\">\n", extent);
  TRY(list_fields(writer, vtk->point, vtk->point_count, false));
  return list_fields(writer, vtk->cell, vtk->cell_count, true);
}

// ---- Their bytes ----

// Returns the number of elements in `stored`. `done` elements came before these, which are of the `type` or else
// absent.
static int64_t convert(const data_array *array, const kpl_type *type, const char *ours, int64_t done, int64_t count,
                       char *stored) {
  const size_t size = array->type->size;
  char *to = stored;
  for (int64_t n = 0; n < count; n++, to += size) {
    if (!type)
      memcpy(to, &(int64_t){array->first + done + n}, size);
    else if (type == array->type)
      memcpy(to, ours + n * size, size);
    else
      format_of(array->type)->from_double(format_of(type)->to_double(ours + n * sizeof(kpl_half)), to);
    for (int64_t c = array->components; c < array->padded && (done + n + 1) % array->components == 0; c++) {
      to += size;
      memset(to, 0, size);
    }
  }
  return (to - stored) / (int64_t)size;
}

// `view` is in the file's order, or is NULL.
static status write_numbers(const vtk_writer *writer, const data_array *array, kpl_view *view, char *buffers) {
  const int64_t limit = PIECE_BYTES / sizeof(double);
  const kpl_type *type = view ? view->facts.type : NULL;
  char *ours = buffers, *stored = buffers + PIECE_BYTES;
  pieces pieces = pieces_of(view ? view->facts.rank : 1, view ? view->facts.extents : &array->tuples, NULL, limit);
  const bool is_as_ours = type == array->type && array->padded == array->components;
  for (int64_t done = 0; next_piece(&pieces); done += pieces.size) {
    if (view) TRY(piece_read(&pieces, view, ours));
    const int64_t count = is_as_ours ? pieces.size : convert(array, type, ours, done, pieces.size, stored);
    TRY(write_bytes(writer->engine, writer->draft, is_as_ours ? ours : stored, count * array->type->size));
  }
  return OK;
}

// `tuples` is the array's whole view, or the next part of it.
static status write_tuples(const vtk_writer *writer, const data_array *array, kpl_view *tuples, char *buffers) {
  kpl_view *arranged;
  TRY(arrange(writer, tuples, array->field, &arranged));
  const status result = write_numbers(writer, array, arranged, buffers);
  kpl_release(arranged);
  return result;
}

static status write_supplied(const vtk_writer *writer, const data_array *array, char *buffers) {
  const kpl_view_facts *facts = &array->whole->facts;
  const int axes = writer->vtk.rank;
  int64_t reversed[AXES], start[MAX_RANK] = {0}, extents[MAX_RANK], tuple_bytes = (int64_t)facts->type->size;
  memcpy(extents, facts->extents, sizeof extents);
  for (int d = 0; d < axes; d++) reversed[d] = extents[axes - 1 - d];
  for (int d = axes; d < facts->rank; d++) tuple_bytes *= extents[d];
  pieces pieces = pieces_of(axes, reversed, NULL, PIECE_BYTES / tuple_bytes);
  char *elements = malloc(pieces.capacity * tuple_bytes);
  status result = elements ? OK : NO_MEMORY_IN(writer->engine);
  while (result == OK && next_piece(&pieces)) {
    for (int d = 0; d < axes; d++) {
      start[d] = pieces.start[axes - 1 - d];
      extents[d] = pieces.count[axes - 1 - d];
    }
    kpl_view *tuples = NULL;
    result = take_supply(&writer->supplier, array->whole, start, extents, elements);
    if (result == OK) result = view_of_buffer(writer->engine, elements, facts->type, facts->rank, extents, &tuples);
    if (result == OK) result = write_tuples(writer, array, tuples, buffers);
    kpl_release(tuples);
  }
  free(elements);
  return result;
}

static status write_array(const vtk_writer *writer, const data_array *array, char *buffers) {
  TRY(write_bytes(writer->engine, writer->draft, &(uint64_t){bytes_of(array)}, sizeof(uint64_t)));
  if (!array->whole) return write_numbers(writer, array, NULL, buffers);
  if (writer->supplier.supply) return write_supplied(writer, array, buffers);
  return write_tuples(writer, array, array->whole, buffers);
}

static status write_document(vtk_writer *writer, char *buffers) {
  kpl_engine *engine = writer->engine;
  const kpl_vtk *vtk = &writer->vtk;
  TRY(check_entries(engine, vtk->cell, vtk->cell_count, false));
  TRY(check_entries(engine, vtk->point, vtk->point_count, false));
  const char *kind = vtk->points ? "PolyData" : "ImageData";
  text_printf(&writer->xml,
              "<?xml version=\"1.0\"?>\n"
              "<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"%sEndian\" header_type=\"UInt64\">\n",
              kind, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "Little" : "Big");
  TRY(vtk->points ? list_particles(writer) : list_grid(writer));
  if (writer->arena.failed) return NO_MEMORY_IN(engine);
  text_printf(&writer->xml, "</Piece>\n</%s>\n<AppendedData encoding=\"raw\">\n_", kind);
  TRY(write_text(engine, writer->draft, &writer->xml));
  FOR_EACH (array, writer->arrays) TRY(write_array(writer, array, buffers));
  text_put(&writer->xml, "\n</AppendedData>\n</VTKFile>\n");
  return write_text(engine, writer->draft, &writer->xml);
}

static status write_vtk(kpl_engine *engine, draft *draft, const void *vtk) {
  vtk_writer writer = {.engine = engine, .draft = draft, .vtk = *(const kpl_vtk *)vtk};
  TRY(options_read(engine, writer.vtk.supplier, &writer.supplier, sizeof writer.supplier));
  char *buffers = malloc((size_t)(1 + AXES) * PIECE_BYTES);
  const status result = buffers ? write_document(&writer, buffers) : NO_MEMORY_IN(engine);
  free(buffers);
  arena_free(&writer.arena);
  text_free(&writer.xml);
  return result;
}

kpl_status kpl_save_vtk(kpl_engine *engine, const char *path, const kpl_vtk *given) {
  kpl_vtk vtk;
  TRY(options_read(engine, given, &vtk, sizeof vtk));
  TRY(save_file(engine, path, NULL, write_vtk, &vtk));
  const char *extension = vtk.points ? ".vtp" : ".vti";
  if (!has_extension(path, extension))
    engine_warn(engine, "ParaView goes by a file's name, so end that of %s with %s",
                vtk.points ? "particles" : "a grid", extension);
  return OK;
}
