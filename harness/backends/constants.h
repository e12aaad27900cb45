/* The numbers in compiled code, as inputs. A branch on one is wrong there if it is wrong anywhere.
 *
 * Each function appends ordinals of the format. Most are only coefficients, which does no harm. */
#pragma once

#include "harness/cubin/image.h"
#include "harness/ptx/module.h"
#include "reference/number/format.h"

/* Those of one kernel, and of all that it may call or read. */
void constants_of_ptx(GArray *ordinals, const Format *format, const Module *module,
                      const char *entry);

/* The same from machine code, which must have its listing. */
void constants_of_image(GArray *ordinals, const Format *format, const Image *image);

/* Those in a C expression. */
void constants_of_text(GArray *ordinals, const Format *format, const char *text);

/* Those in the read-only data of a shared library that was compiled here. */
void constants_of_library(GArray *ordinals, const Format *format, const char *bytes, size_t size);
