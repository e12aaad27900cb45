/* The results files that one report is made from. */
#pragma once

#include "model/results.h"

typedef struct {
    const char *name; /* as the report calls it; not owned */
    Results results;
} Document;

typedef LIST_OF(Document) Documents;

static inline void documents_clear(Documents *documents) {
    FOR_EACH (document, *documents)
        results_clear(&document->results);
    g_free(documents->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Documents, documents_clear)
