/* PTX text as tokens, and a cursor for reading them.
 *
 * A token is one punctuation mark, a string, or a word such as `ld.global.f32`, `%r1` or `.reg`. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { PTX_MAX_BYTES = 16 << 20 };

/* Ends with an empty token, which a cursor never passes. */
GPtrArray *ptx_tokens(const char *text, GError **error);

typedef struct {
    char *const *token;
    GError **error;
} PtxCursor;

const char *cursor_peek(const PtxCursor *cursor);
const char *cursor_next(PtxCursor *cursor);
bool cursor_at_end(const PtxCursor *cursor);
bool cursor_accept(PtxCursor *cursor, const char *token);
bool cursor_expect(PtxCursor *cursor, const char *token);

/* Moves past the next `;`, or the block in braces that comes before it. */
void cursor_skip_statement(PtxCursor *cursor);

/* A type such as f32 or s16. */
typedef struct {
    char kind; /* b, u, s or f */
    unsigned size;
} PtxType;

/* `.align 4 .b8 name[24]`, after its state space. */
typedef struct {
    const char *name;
    PtxType type;
    size_t size;
} Declaration;

bool cursor_declaration(PtxCursor *cursor, Declaration *declaration);
