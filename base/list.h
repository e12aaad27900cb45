/* Growable arrays that keep their element's type. A list starts out as all zeros.
 *
 * A list may move its elements when it grows. Another list of the same type may point into it, as
 * a view of some neighbouring elements; a view neither grows nor is freed. */
#pragma once

#include <glib.h>

#define LIST_OF(Element)                                                                           \
    struct {                                                                                       \
        Element *at;                                                                               \
        size_t count;                                                                              \
    }

/* Any list, for code that is given the size of its elements. */
typedef LIST_OF(char) AnyList;

/* Gives a new last element, which is all zeros. The room doubles, so no capacity is stored. */
static inline void *list_grow(void *any, size_t size) {
    AnyList *list = any;
    if ((list->count & (list->count - 1)) == 0)
        list->at = g_realloc_n(list->at, MAX(2 * list->count, 1), size);
    return memset(list->at + size * list->count++, 0, size);
}

#define LIST_NEW(list) ((typeof((list).at))list_grow(&(list), sizeof *(list).at))

/* The value may be read from the list itself. */
#define LIST_ADD(list, ...)                                                                        \
    do {                                                                                           \
        typeof(*(list).at) list_element = __VA_ARGS__;                                             \
        *LIST_NEW(list) = list_element;                                                            \
    } while (0)

/* Declares `element` as a pointer to each in turn. */
#define FOR_EACH(element, list)                                                                    \
    for (typeof(*(list).at) *element = (list).at; (size_t)(element - (list).at) < (list).count;    \
         element++)
