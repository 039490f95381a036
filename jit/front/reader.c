// The table of words, and the ways in which reading can go wrong.
#include "jit/front/reader.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"

enum { FIRST_CAPACITY = 256 };

static word **slot_for(const reader *reader, const char *text, int length, uint32_t hash) {
  for (uint32_t at = hash;; at++) {
    word **slot = &reader->words[at & (reader->word_capacity - 1)];
    const word *word = *slot;
    if (!word || (word->hash == hash && word->length == length && memcmp(word->text, text, length) == 0)) return slot;
  }
}

static void grow_table(reader *reader) {
  word **const old = reader->words;
  const int old_capacity = reader->word_capacity;
  reader->word_capacity = old_capacity ? 4 * old_capacity : FIRST_CAPACITY;
  reader->words = arena_allocate(reader->arena, reader->word_capacity * sizeof *old);
  for (int n = 0; n < old_capacity; n++)
    if (old[n]) *slot_for(reader, old[n]->text, old[n]->length, old[n]->hash) = old[n];
}

word *intern(reader *reader, const char *text, size_t length) {
  if (2 * reader->word_count >= reader->word_capacity) grow_table(reader);
  const uint32_t hash = hash_name(text, length);
  word **slot = slot_for(reader, text, (int)length, hash);
  if (*slot) return *slot;
  word *made = NEW(reader->arena, word);
  *made = (word){.text = arena_copy(reader->arena, text, length), .length = (int)length, .hash = hash};
  made->is_keyword = is_c_keyword(made->text);
  made->is_specifier = is_specifier_keyword(made->text);
  reader->word_count++;
  *slot = made;
  return made;
}

void note_name(reader *reader, word *name, int flags) {
  if (!name->name_flags) PUSH(reader->arena, &reader->names, name);
  name->name_flags |= NAME_MENTIONED | (reader->in_body ? flags : 0);
}

void doubt(reader *reader, const token *token, const char *why) {
  if (!reader->effects->doubt.words) reader->effects->doubt = remark_at(token, why);
}

void note_mistake(reader *reader, remark mistake) {
  remark_list *mistakes = &reader->effects->mistakes;
  FOR_EACH (known, *mistakes) {
    if (known->missing && known->missing == mistake.missing) return;
  }
  if (mistakes->count < MAX_MISTAKES) PUSH(reader->arena, mistakes, mistake);
}

void give_up(reader *reader, const token *token, const char *why) {
  reader->effects->doubt = remark_at(token, why);
  longjmp(reader->escape, GAVE_UP);
}

void refuse(reader *reader, const token *token, const char *words) {
  reader->effects->is_refused = true;
  give_up(reader, token, words);
}
