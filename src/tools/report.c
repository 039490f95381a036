// The profile's table. Numbers are written from integers, since %f follows the locale.
#include "src/tools/report.h"
#include "src/data/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char *const activity_names[ACTIVITY_COUNT] = {"for", "reduce", "scan", "copy", "region", "section"};

// The length of the printable UTF-8 character at `s`, or 0.
static int printable_length(const unsigned char *s) {
  static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
  if (s[0] < 0xc0 || s[0] >= 0xf8) return s[0] >= ' ' && s[0] < 0x7f;
  const int length = s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : 4;
  uint32_t code = s[0] & (0x7f >> length);
  for (int n = 1; n < length; n++) {
    if ((s[n] & 0xc0) != 0x80) return 0;
    code = code << 6 | (s[n] & 0x3f);
  }
  return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

void label_write(text *out, const char *label, bool for_json) {
  for (const unsigned char *at = (const unsigned char *)label; *at;) {
    const int length = printable_length(at);
    if (for_json && (*at == '"' || *at == '\\')) text_put(out, "\\");
    if (length)
      text_append(out, at, length);
    else if (*at == '\n' || *at == '\t')
      text_put(out, *at == '\n' ? "\\n" : "\\t");
    else
      text_printf(out, !for_json ? "\\x%02x" : *at < 0x80 ? "\\u%04x" : "\\\\x%02x", *at);
    at += length ? length : 1;
  }
}

static phrase phrase_of_time(int64_t ns) {
  static const char *const units[] = {"us", "ms", "s"};
  int unit = 0;
  int64_t hundredth = 10;
  for (; unit < 2 && ns >= 99999 * hundredth; unit++) hundredth *= 1000;
  const int64_t count = (ns + hundredth / 2) / hundredth;
  phrase words;
  snprintf(words.text, sizeof words.text, "%" PRId64 ".%02d %s", count / 100, (int)(count % 100), units[unit]);
  return words;
}

static int longest_first(const void *left, const void *right) {
  const row *a = *(const row *const *)left, *b = *(const row *const *)right;
  return a->total != b->total ? (a->total < b->total ? 1 : -1) : strcmp(a->name, b->name);
}

// The label comes last, so that no length of label moves a column.
static void write_rows(text *report, const row *const *rows, size_t count, bool are_scopes, int64_t whole) {
  bool headed = false;
  for (size_t n = 0; n < count; n++) {
    const row *row = rows[n];
    if ((row->activity >= IN_REGION) != are_scopes || !row->calls) continue;
    if (!headed)
      text_printf(report, "\n%10s %11s %11s %7s  %-7s %-7s %s\n", "calls", "total", "mean", "share", "kind",
                  are_scopes ? "" : "space", are_scopes ? "region" : "kernel");
    headed = true;
    const int tenths = (int)(1000.0 * (double)row->total / (double)max64(whole, 1) + 0.5);
    text_printf(report, "%10" PRId64 " %11s %11s %4d.%d%%  %-7s %-7s ", row->calls, phrase_of_time(row->total).text,
                phrase_of_time(row->total / row->calls).text, tenths / 10, tenths % 10, activity_names[row->activity],
                row->space);
    label_write(report, row->name, false);
    text_put(report, "\n");
  }
}

static void write_totals(const summary *summary, text *report) {
  text_printf(report, "\ncompile time  %s (%" PRId64 " compiled, %" PRId64 " from the cache)\n",
              phrase_of_time(summary->compiling).text, summary->compiled, summary->cached);
  text_printf(report, "fence time    %s (%" PRId64 " %s)\n", phrase_of_time(summary->waiting).text, summary->waits,
              summary->waits == 1 ? "fence" : "fences");
  text_printf(report, "bytes copied  %s (%" PRId64 " %s)\n", phrase_of_bytes(summary->copied_bytes).text,
              summary->copies, summary->copies == 1 ? "copy" : "copies");
  int shown = 0;
  text_put(report, "peak memory   ");
  for (int kind = 0; kind < MEMORY_KINDS; kind++)
    if (summary->peak_bytes[kind])
      text_printf(report, "%s%s %s", shown++ ? ", " : "", phrase_of_bytes(summary->peak_bytes[kind]).text,
                  memory_name(kind));
  text_put(report, shown ? "\n" : "0 bytes\n");
  if (summary->estimated)
    text_printf(report, "sampled       %" PRId64 " short GPU launches were counted, and timed from others like them\n",
                summary->estimated);
  if (summary->untimed) text_printf(report, "not timed     %" PRId64 " launches or copies\n", summary->untimed);
}

void summary_write(const summary *summary, text *report) {
  const row **rows = malloc((summary->rows.count + 1) * sizeof *rows);
  if (!rows) {
    report->failed = true;
    return;
  }
  size_t count = 0;
  int64_t busy = 0;
  for (size_t n = 0; n < summary->rows.capacity; n++) {
    const row *row = summary->rows.entries[n].value;
    if (row) rows[count++] = row;
    if (row && row->activity < IN_REGION) busy += row->total;
  }
  qsort(rows, count, sizeof *rows, longest_first);
  text_printf(report, "kpl profile: %s in all, %s in kernels and copies\n", phrase_of_time(summary->elapsed).text,
              phrase_of_time(busy).text);
  write_rows(report, rows, count, false, busy);
  write_rows(report, rows, count, true, summary->elapsed);
  write_totals(summary, report);
  free(rows);
}
