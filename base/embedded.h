/* Text files that the build puts into the binary: kernels/ and the report's style sheet. */
#pragma once

typedef struct {
    const char *path; /* from the root of the repository */
    const char *text;
} EmbeddedFile;

/* The Makefile defines it with #embed. Ends with a null path. */
extern const EmbeddedFile embedded_files[];

/* The text of a file that is known to be embedded. */
const char *embedded_text(const char *path);
