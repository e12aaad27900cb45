/* Gets the text of machine code from nvdisasm, and keeps it in the cache under the code's hash.
 *
 * nvdisasm takes a third of a second to start, so give it many kernels at once. */
#pragma once

#include "harness/cubin/image.h"

/* Sets the listing and the origin of each image. If it fails on some, the others still get theirs,
 * and the error is the first. */
bool disassemble(Image *const *images, size_t count, GError **error);

/* The same for one image, if that needs no run of nvdisasm. */
bool disassemble_from_cache(Image *image);

/* nvdisasm's listing of some functions of a cubin, with their source lines among the instructions;
 * or with those of the PTX. `symbols` are indices, with commas between. */
char *disassemble_with_lines(GBytes *cubin, const char *symbols, bool of_ptx, GError **error);
