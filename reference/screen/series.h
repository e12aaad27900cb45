/* A formula's series near zero and infinity, found when first needed, and cut to what a block of
 * inputs needs. */
#pragma once

#include "reference/screen/expansion.h"

/* t^(order/2) (lead + t polynomial(t) ± radius). */
typedef struct {
    bool far; /* as in SeriesDomain */
    int order;
    Ball lead;
    int count;
    double polynomial[EXPANSION_TERMS];
    double radius;
} Truncation;

/* For use by one thread. */
typedef struct SeriesCache SeriesCache;

SeriesCache *series_cache_new(const Formula *formula);
void series_cache_free(SeriesCache *cache);

/* Turns to the inputs between two of one sign. Says whether some node cancels there. */
bool series_select(SeriesCache *cache, double first, double last);

/* After that: says whether a node has a series about as tight as one operation of the screen. */
bool series_of_node(const SeriesCache *cache, int node, Truncation *series);

/* The formula's result between two inputs of one sign, as one term and a radius. Fails unless they
 * are tiny or huge. */
bool series_leading(SeriesCache *cache, double first, double last, Truncation *series);
