/* How much faster one variant is than another, and whether that is more than noise. */
#pragma once

#include "model/advice.h"

/* A gain counts once its whole interval is above this. */
#define LEAST_GAIN 1.02

/* In each regime in which both were timed. The caller owns the result. */
SpeedUps speed_ups_between(const Row *slow, const Row *fast);
