// The watcher still has the launch's subjects and what it found, since a checked launch looks for its fault at once.
#include "src/check/findings.h"
#include "src/check/watcher.h"

#include <inttypes.h>

// Where arguments overlap, it names the element in the first few.
static void put_element(const watcher *watcher, uintptr_t address, size_t bytes, const char *opening, text *words) {
  enum { MOST_NAMES = 3 };
  int names = 0;
  EACH_SUBJECT(subject, &watcher->subjects) {
    text name = {0};
    if (names < MOST_NAMES && name_element(subject, address, bytes, &name) &&
        !strstr(text_string(words), text_string(&name)))
      text_printf(words, "%s%s", names++ ? ", which is also " : opening, text_string(&name));
    text_free(&name);
  }
}

static void put_item(const watcher *watcher, const kpl_record *record, text *words) {
  const watched_launch *launch = &watcher->launch;
  int64_t position = record->time - watcher->shared.launch_start, index[MAX_RANK];
  for (int d = launch->traits.rank - 1; d >= 0; position /= launch->extents[d--])
    index[d] = launch->lo[d] + position % launch->extents[d] * launch->step;
  text_printf(words, "iteration %s", phrase_of_index(index, launch->traits.rank).text);
}

static void put_thread(const watcher *watcher, const kpl_record *record, text *words) {
  const uint32_t *starts = (const uint32_t *)watcher->team_starts.data;
  int64_t team = (int64_t)(watcher->team_starts.length / sizeof *starts) - 1;
  while (team > 0 && starts[team] > record->time) team--;
  if (record->by_every_lane)
    text_put(words, "more than one lane of ");
  else if (watcher->lanes > 1)
    text_printf(words, "lane %d of ", record->thread % watcher->lanes);
  text_printf(words, "league_rank %" PRId64 ", team_rank %d", team, record->thread / watcher->lanes);
}

static void put_deed(const watcher *watcher, const kpl_record *record, text *words) {
  static const char *const deeds[] = {[KPL_READS] = "reads it",
                                      [KPL_WRITES] = "writes it",
                                      [KPL_UPDATES] = "updates it",
                                      [KPL_READS_ATOMICALLY] = "reads it atomically",
                                      [KPL_WRITES_ATOMICALLY] = "writes it atomically",
                                      [KPL_UPDATES_ATOMICALLY] = "updates it atomically",
                                      [WRITES_ALIKE] = "writes it"};
  (watcher->launch.traits.team_size ? put_thread : put_item)(watcher, record, words);
  text_printf(words, " %s", deeds[record->kind]);
}

bool describe_finding(const kpl_engine *engine, const kpl_fault *fault, text *words) {
  const watcher *watcher = engine->watcher;
  const finding *finding = &watcher->finding;
  if (fault->kind == KPL_BAD_VALUE) {
    text_put(words, "a NaN is stored");
    put_element(watcher, fault->index[0], fault->index[1], " in ", words);
    text_put(words, " by an item that has read none");
  } else if (finding->problem == OUT_OF_TIME) {
    text_put(words, "the launch has too many teams and barriers to be checked; try a smaller one");
  } else if (finding->problem == UNWRITTEN_READ) {
    put_element(watcher, finding->address, finding->bytes, "", words);
    text_put(words, " is read, but nothing has written it");
  } else {
    text_put(words, "a race");
    put_element(watcher, finding->address, finding->bytes, " on ", words);
    text_put(words, ": ");
    put_deed(watcher, &finding->later, words);
    return true;
  }
  return false;
}

static const char *cure_for(const finding *race) {
  const int earlier = race->earlier.kind, later = race->later.kind;
  const bool has_read = earlier == KPL_READS || later == KPL_READS;
  const bool both_update = earlier == KPL_UPDATES && later == KPL_UPDATES;
  if (race->problem == RACE_OF_LANES && race->later.by_every_lane && later != KPL_READS)
    return "On a GPU every lane runs the code outside a loop over lanes: put this in KPL_MEMBER_SINGLE.";
  if (race->problem != RACE_OF_ITEMS && !both_update)
    return "Nothing orders the two: put a barrier, kpl_team_barrier(), between them, or give each an element of its "
           "own.";
  if (race->problem != RACE_OF_ITEMS)
    return "Nothing orders the two: use an atomic, such as kpl_atomic_add, or a reduction, such as KPL_TEAM_REDUCE.";
  if (is_atomic(earlier) || is_atomic(later))
    return "An atomic is safe only from other atomics: make both atomic, or move one to another launch.";
  if (has_read)
    return "Items run in any order: write to a second view; or, to combine their values, use a scatter or an atomic.";
  return "Items run in any order: combine their values with a scatter or an atomic, or give each an element of its "
         "own.";
}

void describe_cure(const kpl_engine *engine, const provenance *provenance, text *message) {
  const watcher *watcher = engine->watcher;
  const finding *race = &watcher->finding;
  if (race->problem == UNWRITTEN_READ && watcher->launch.traits.team_size)
    text_put(message, "\nIf another member is to write it first, put a barrier, kpl_team_barrier(), between the two.");
  if (race->problem > RACE_OF_LANES) return;
  const kpl_access *access = watcher->numbered[race->earlier.access];
  text words = {0};
  text_put(&words, "and ");
  put_deed(watcher, &race->earlier, &words);
  text_put(message, "\n");
  if (!access || !explain_line(provenance, access->file, access->line, text_string(&words), message))
    text_put(message, text_string(&words));
  text_printf(message, "\n%s", cure_for(race));
  text_free(&words);
}
