// The settings: one table gives each its key, its environment variable and its parser.
#include "jit/cache.h"
#include "src/check/checks.h"
#include "src/check/digests.h"
#include "src/events.h"
#include "src/space.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_THREADS = 4096 };

static status set_string(kpl_engine *engine, char **setting, const char *value) {
  char *copy = value ? strdup(value) : NULL;
  if (value && !copy) return NO_MEMORY_IN(engine);
  free(*setting);
  *setting = copy;
  return OK;
}

static status set_space(kpl_engine *engine, const char *value) {
  TRY(set_string(engine, &engine->settings.space, value));
  engine->default_space = NULL;
  return OK;
}

static status set_threads(kpl_engine *engine, const char *value) {
  char *end = NULL;
  const long threads = value ? strtol(value, &end, 10) : 0;
  if (value && (*end || threads < 1 || threads > MAX_THREADS))
    return REFUSE(engine, "threads must be a whole number from 1 to %d, not '%s'", MAX_THREADS, value);
  engine->settings.threads = (int)threads;
  spaces_refresh(engine);
  return OK;
}

static status set_switch(kpl_engine *engine, const char *key, bool *setting, const char *value) {
  static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
  for (int n = 0; n < COUNT_OF(words); n++)
    if (strcasecmp(value ? value : "0", words[n]) == 0) {
      *setting = n % 2;
      return OK;
    }
  return REFUSE(engine, "%s must be 1 or 0, not '%s'", key, value);
}

static status set_checked(kpl_engine *engine, const char *value) {
  bool is_on;
  if (set_switch(engine, "checked", &is_on, value) != OK) return parse_checks(engine, value, &engine->settings.checked);
  engine->settings.checked = is_on ? CHECK_BOUNDS : 0;
  return OK;
}

static status set_explain(kpl_engine *engine, const char *value) {
  return set_switch(engine, "explain", &engine->settings.explain, value);
}

// Read by hand, since strtod follows the locale.
static status set_memory_limit(kpl_engine *engine, const char *value) {
  static const char units[] = "KMGT";
  const char *at = value ? value : "0";
  double bytes = 0, scale = 1;
  const bool numeric = is_digit(*at);
  for (; is_digit(*at); at++) bytes = 10 * bytes + (*at - '0');
  if (*at == '.')
    for (at++; is_digit(*at); at++) {
      scale /= 10;
      bytes += scale * (*at - '0');
    }
  const char *unit = is_letter(*at) ? strchr(units, *at & ~0x20) : NULL;
  if (unit) {
    bytes *= (double)(INT64_C(1) << (10 * (unit - units + 1)));
    at += 1 + (at[1] == 'i');
  }
  if (*at == 'B' || *at == 'b') at++;
  if (!numeric || *at || bytes >= 0x1p63)
    return REFUSE(engine, "the memory limit must be a size such as 256M or 1.5G, not '%s'", value);
  engine->settings.memory_limit = (uint64_t)bytes;
  return OK;
}

static status set_also_compile(kpl_engine *engine, const char *value) {
  settings next = engine->settings;
  next.also_count = 0;
  for (const char *at = value ? value : ""; *at; at += *at == ',') {
    const size_t length = strcspn(at, ","), name = strcspn(at, ":,");
    const backend *backend = backend_named(at, name);
    if (!backend || !backend->compiler->is_gpu || name + 1 >= length || length - name > sizeof next.also->machine)
      return REFUSE(engine, "cannot also compile for '%.*s': a target looks like cuda:sm_90 or hip:gfx90a", (int)length,
                    at);
    if (next.also_count == MAX_TARGETS) return REFUSE(engine, "cannot also compile for over %d targets", MAX_TARGETS);
    next.also[next.also_count].compiler = backend->compiler;
    snprintf(next.also[next.also_count++].machine, sizeof next.also->machine, "%.*s", (int)(length - name - 1),
             at + name + 1);
    at += length;
  }
  engine->settings = next;
  return OK;
}

static status set_dump_source(kpl_engine *engine, const char *value) {
  return set_string(engine, &engine->settings.dump_source, value);
}

static status set_cache_dir(kpl_engine *engine, const char *value) {
  return set_string(engine, &engine->settings.cache_dir, value);
}

static status set_cc(kpl_engine *engine, const char *value) { return set_string(engine, &engine->settings.cc, value); }

static const struct setting {
  const char *key, *variable;
  status (*set)(kpl_engine *engine, const char *value);
  bool recompiles;
} all_settings[] = {
    {"space", "KPL_SPACE", set_space, false},
    {"threads", "KPL_THREADS", set_threads, false},
    {"checked", "KPL_CHECKED", set_checked, false},
    {"explain", "KPL_EXPLAIN", set_explain, true},
    {"memory_limit", "KPL_MEMORY_LIMIT", set_memory_limit, false},
    {"cache_dir", "KPL_CACHE_DIR", set_cache_dir, false},
    {"also_compile", "KPL_ALSO_COMPILE", set_also_compile, true},
    {"dump_source", "KPL_DUMP_SOURCE", set_dump_source, true},
    {"cc", "KPL_CC", set_cc, true},
    {"digests", "KPL_DIGESTS", set_digests, false},
    {"profile", "KPL_PROFILE", tools_set_profile, false},
    {"tools", "KOKKOS_TOOLS_LIBS", tools_set_plugins, false},
};

_Static_assert(COUNT_OF(all_settings) == SETTING_COUNT, "each setting needs room for its spelling");

static const struct setting *setting_named(const char *key) {
  for (int n = 0; key && n < SETTING_COUNT; n++)
    if (same_string(key, all_settings[n].key)) return &all_settings[n];
  return NULL;
}

static status apply(kpl_engine *engine, const struct setting *setting, const char *value) {
  char *copy = value ? strdup(value) : NULL, **spelling = &engine->settings.spellings[setting - all_settings];
  const status result = value && !copy ? NO_MEMORY_IN(engine) : setting->set(engine, copy);
  free(result == OK ? *spelling : copy);
  if (result == OK) *spelling = copy;
  return result;
}

status settings_from_environment(kpl_engine *engine) {
  TRY(tools_set_profile(engine, NULL)); // turns NVTX on under Nsight
  for (const struct setting *setting = all_settings; setting < all_settings + COUNT_OF(all_settings); setting++) {
    const char *value = getenv(setting->variable);
    const status result = value && *value ? apply(engine, setting, value) : OK;
    if (result != OK) return FAIL(&engine->error, result, "%s: %s", setting->variable, engine->error.message);
  }
  return OK;
}

kpl_status kpl_configure(kpl_engine *engine, const char *key, const char *value) {
  TRY(engine_forbid_recording(engine, "change a setting"));
  if (value && !*value) value = NULL;
  const struct setting *setting = setting_named(key);
  if (!setting) return REFUSE(engine, "unknown setting '%s'", key ? key : "");
  kpl_space *space;
  if (setting->set == set_space && value) TRY(kpl_space_get(engine, value, &space));
  TRY(apply(engine, setting, value));
  engine->settings.generation += setting->recompiles;
  return OK;
}

const char *kpl_setting(const kpl_engine *engine, const char *key) {
  const struct setting *setting = setting_named(key);
  return setting ? engine->settings.spellings[setting - all_settings] : NULL;
}

void settings_free(settings *settings) {
  for (int n = 0; n < SETTING_COUNT; n++) free(settings->spellings[n]);
  free(settings->space);
  free(settings->dump_source);
  free(settings->cache_dir);
  free(settings->cc);
  if (settings->digests) fclose(settings->digests);
}

kpl_status kpl_clear_cache(kpl_engine *engine) { return cache_clear(engine->settings.cache_dir, &engine->error); }
