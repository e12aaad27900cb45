/* A formula's series near zero and infinity, found when first needed, and cut to what a block of
 * inputs needs. */
#pragma once

#include "reference/expansion.h"

/* t^(order/2) (lead + t polynomial(t) ± radius). */
typedef struct {
    bool far; /* as in Zone */
    int order;
    Ball lead;
    int count;
    double polynomial[EXPANSION_TERMS];
    double radius;
} Truncation;

/* For use by one thread. */
typedef struct Zones Zones;

Zones *zones_new(const Formula *formula);
void zones_free(Zones *zones);

/* Turns to the inputs between two of one sign. Says whether some node cancels there. */
bool zones_enter(Zones *zones, double first, double last);

/* After that: says whether a node has a series about as tight as one operation of the screen. */
bool zones_truncate(const Zones *zones, int node, Truncation *series);

/* The whole formula between two inputs of one sign, as one term and a radius. Fails unless they are
 * tiny or huge. */
bool zones_leading(Zones *zones, double first, double last, Truncation *series);
