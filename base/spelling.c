// The distance between two names counts the characters to add, drop, change or swap. A change of case counts half.
#include "base/spelling.h"
#include "base/util.h"

enum { LONGEST = 128, EDIT = 2 };

static int change_cost(char a, char b) {
  if (a == b) return 0;
  return is_letter(a) && (a ^ b) == ('a' ^ 'A') ? EDIT / 2 : EDIT;
}

// Keeps the last three rows of the usual table.
static int distance_between(const char *a, int a_length, const char *b, int b_length) {
  int rows[3][LONGEST + 1];
  for (int i = 0; i <= a_length; i++) {
    int *row = rows[i % 3];
    const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    for (int j = 0; j <= b_length; j++) {
      int64_t least = EDIT * (i + j);
      if (i && j) least = min64(min64(above[j], row[j - 1]) + EDIT, above[j - 1] + change_cost(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) least = min64(least, two_above[j - 2] + EDIT);
      row[j] = (int)least;
    }
  }
  return rows[a_length % 3][b_length];
}

void spelling_offer(spelling *spelling, const char *name) {
  const int typed = (int)strnlen(spelling->typed, LONGEST + 1), offered = (int)strnlen(name, LONGEST + 1);
  if (typed > LONGEST || offered > LONGEST) return;
  const int distance = distance_between(spelling->typed, typed, name, offered);
  const int64_t longer = max64(typed, offered);
  // At most half of the longer name may differ.
  if (distance == 0 || 2 * distance > EDIT * longer) return;
  const bool is_tie = spelling->best && distance == spelling->distance;
  if (spelling->best && (is_tie ? strcmp(name, spelling->best) > 0 : distance > spelling->distance)) return;
  spelling->best = name;
  spelling->distance = distance;
}
