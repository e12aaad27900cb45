/* A report: a folder of pages in HTML and Markdown, their plots, and a table in CSV. */
#pragma once

#include "model/answer.h"
#include "model/finding.h"
#include "reports/document.h"

/* What the gate has decided about one document. */
typedef struct {
    Answer answer;
    RowOutcomes comparison; /* with the first document, which has none itself */
} Assessment;

typedef LIST_OF(Assessment) Assessments;

static inline void assessments_clear(Assessments *assessments) {
    FOR_EACH (assessment, *assessments) {
        answer_clear(&assessment->answer);
        outcomes_clear(&assessment->comparison);
    }
    g_free(assessments->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assessments, assessments_clear)

/* There is an assessment for each document, in the same order. If `why_no_plots` is not null,
 * gnuplot is not run, and the index says why. */
bool report_write(const Documents *documents, const Assessments *assessments, const char *directory,
                  const char *why_no_plots, GError **error);
