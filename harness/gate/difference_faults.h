/* Which faults are new, wider, narrower or gone. */
#pragma once

#include "harness/gate/contrast.h"

/* Their extents are compared only on the same selection of inputs. */
void difference_of_faults(const Contrast *contrast, bool same_selection);
