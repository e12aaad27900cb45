/* Puts into words where an instruction of a kernel is: on a line of the user's source, or else at
 * an address in the machine code. */
#pragma once

#include "harness/backends/kernel.h"
#include "harness/compile/lines.h"
#include "harness/emulator/emulator.h"

/* As in "@P0 BRA 0x220", with targets that are addresses in the image. It must have its listing. */
char *place_instruction(const Image *image, size_t index);

/* As in "norm.cu:14", where a file below the current folder has its path from there. */
char *place_of_line(SourceLine line);

/* Ends the error's message with the place of each instruction that is to blame, as in ", at
 * norm.cu:14: `out[i] = x[i];`". This compiles the kernel again, for `arch`. Any thread may call
 * it.
 */
void place_error(GError **error, const Kernel *kernel, const char *arch, const Image *image,
                 Culprit culprit);
