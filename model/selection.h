/* Which inputs a run tries, and with which parameters. Values are as they were typed, since each
 * op and type reads them for itself. */
#pragma once

#include "model/type.h"

typedef struct {
    char *name;
    char *text;
} Setting;

typedef LIST_OF(Setting) Settings;

MODEL_TYPE(Settings, settings)

/* The text of the setting with this name, or NULL. */
const char *settings_find(const Settings *settings, const char *name);

/* Copies both. A name that is there already keeps its place. */
void settings_set(Settings *settings, const char *name, const char *text);

typedef struct {
    bool exhaustive;
    MaybeCount samples;
    uint64_t seed;
    char *range; /* may be null */
    GStrv at;    /* may be null */
    Settings params;
} Selection;

MODEL_TYPE(Selection, selection)
