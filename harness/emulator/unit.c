#include "harness/emulator/profile.h"

#include <math.h>

const UnitShape unit_shapes[UNIT_FUNCTIONS] = {
    [UNIT_RCP] = {"rcp", 128, 16, 0},   [UNIT_RSQRT] = {"rsqrt", 128, 17, 0},
    [UNIT_SQRT] = {"sqrt", 128, 17, 1}, [UNIT_EX2] = {"ex2", 64, 17, 2},
    [UNIT_LG2] = {"lg2", 64, 17, 1},    [UNIT_SIN] = {"sin", 64, 17, 2},
    [UNIT_TANH] = {"tanh", 51, 17, 0}};

const int32_t tanh_bits[TANH_BINADES] = {17, 17, 17, 18, 18, 19, 19, 19, 20, 21, 20};
const int32_t tanh_first[TANH_BINADES] = {0, 1, 2, 3, 5, 7, 11, 15, 19, 27, 43};

int tanh_binade(int segment) {
    int binade = TANH_BINADES - 1;
    while (tanh_first[binade] > segment)
        binade--;
    return binade;
}

int unit_exponent(UnitFunction function, int segment) {
    static const int exponents[UNIT_FUNCTIONS] = {-39, -40, -41, -40, -39, -39, -49};
    return exponents[function] + (function == UNIT_TANH ? tanh_binade(segment) + TANH_LOWEST : 0);
}

UnitTable unit_tables[UNIT_FUNCTIONS];

static bool installed;
static const char *doubt;

void unit_install(const Profile *profile) {
    for (UnitFunction function = 0; function < UNIT_FUNCTIONS; function++) {
        for (int i = 0; i < unit_shapes[function].segments; i++) {
            const Segment *segment = &profile->segments[function][i];
            int exponent = unit_exponent(function, i);
            unit_tables[function].c0[i] = ldexp((double)segment->constant, exponent);
            unit_tables[function].c1[i] =
                ldexp((double)segment->c1, exponent + unit_shapes[function].slope_shift);
            unit_tables[function].c2[i] = ldexp((double)segment->c2, exponent);
        }
    }
    installed = true;
    doubt = profile_is_verified(profile) ? NULL
            : g_str_equal(profile->source, "nominal")
                ? "it has approximate instructions, which ran on the nominal profile"
                : "it has approximate instructions, and the profile has not been verified on all "
                  "inputs";
}

static void *install_built_in(G_GNUC_UNUSED void *nothing) {
    g_autofree Profile *profile = installed ? NULL : profile_find(NULL, NULL);
    if (profile)
        unit_install(profile);
    return NULL;
}

void unit_prepare(void) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, install_built_in, NULL);
}

const char *unit_doubt(void) {
    return doubt;
}
