/* Tables of short kernels, each with what must come of it. All the snippets of a test program are
 * built together, once for each tested architecture. */
#pragma once

#include "tests/support/device.h"
#include "tests/support/support.h"

/* A kernel's parameters are the address of its memory, and then the three operands. The memory
 * has SNIPPET_WORDS words, which are zeros but for `start` in the first 8 bytes. */
typedef struct {
    const char *body;
    uint32_t operands[3];
    bool has_result;
    uint64_t start;
    uint64_t result;           /* the first 8 bytes afterwards */
    const char *error, *doubt; /* regular expressions; null where there must be none */
    uint32_t blocks, threads;  /* 0 stands for 1 */
    int since;                 /* the oldest architecture that has its instructions, as in 80 */
} Snippet;

#define GIVES(value) .has_result = true, .result = (value)

enum { SNIPPET_WORDS = 2048 };

/* A kernel's text is `entry`, its name, `opening`, the body and `closing`. */
typedef struct {
    const char *prelude, *entry, *opening, *closing;
    DeviceModule *(*build)(const char *text, const char *arch);
} SnippetFrame;

/* Call it before the tests run. */
void snippets_declare(const SnippetFrame *frame, const struct CMUnitTest *tests, size_t count);

/* A test, whose initial state is a table that ends with a snippet without a body. */
void snippets_check(void **state);

#define SNIPPET_TEST(table) {#table, snippets_check, NULL, NULL, (void *)(table)}
