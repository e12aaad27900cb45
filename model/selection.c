#include "model/selection.h"

#include "model/schema.h"

static Setting *find(const Settings *settings, const char *name) {
    FOR_EACH (setting, *settings)
        if (g_str_equal(setting->name, name))
            return setting;
    return NULL;
}

const char *settings_find(const Settings *settings, const char *name) {
    const Setting *setting = find(settings, name);
    return setting ? setting->text : NULL;
}

void settings_set(Settings *settings, const char *name, const char *text) {
    Setting *setting = find(settings, name);
    if (!setting) {
        setting = LIST_NEW(*settings);
        setting->name = g_strdup(name);
    }
    g_autofree char *before = setting->text;
    setting->text = g_strdup(text);
}

const Type settings_type = {sizeof(Settings), METHODS_OF(schema_dictionary), .of = &text_type};

#define SELF Selection
RECORD(selection_type, FLAG("exhaustive", exhaustive, OR_NULL),
       FIELD("samples", samples, MaybeCount, &maybe_count_type, OR_NULL),
       COUNT("seed", seed, OR_NULL), TEXT("range", range, OR_NULL), TEXTS("at", at, OR_NULL),
       FIELD("params", params, Settings, &settings_type, OR_NULL));
#undef SELF
