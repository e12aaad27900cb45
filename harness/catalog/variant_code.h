/* Which of a stanza's texts a variant is built from, in one format, and what follows from that. */
#pragma once

#include "harness/catalog/stanza.h"
#include "harness/catalog/variant.h"

/* It points into the stanza. Its text is null if the stanza has no code for the variant. */
StanzaEntry variant_code(const Variant *variant, const Stanza *stanza, const Format *format);

/* Why the variant cannot be built, or NULL. */
const char *variant_lack(const Variant *variant, const Stanza *stanza, const Format *format);

/* Whether it computes in a 16-bit type, not in f32. */
bool variant_is_native(const Variant *variant, const Stanza *stanza, const Format *format);

/* Reads the bound that it is documented to keep. That has no clause if there is none. */
bool variant_bound(const Variant *variant, const Stanza *stanza, const Format *format, Bound *bound,
                   GError **error);
