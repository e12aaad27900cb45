/* The ranges of x in which more or fewer results are misrounded, or their largest error has moved.
 */
#pragma once

#include "harness/gate/contrast.h"

/* The rows must come from the same selection of inputs. */
void difference_of_regions(const Contrast *contrast);
