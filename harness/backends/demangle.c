#include "harness/backends/demangle.h"

#include <dlfcn.h>

static char *demangle(const char *symbol) {
    if (!g_str_has_prefix(symbol, "_Z"))
        return NULL;
    void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY);
    void *address = runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
    char *(*function)(const char *, char *, size_t *, int *) = NULL;
    memcpy((void *)&function, (void *)&address, sizeof address);
    int status = 0;
    return function ? function(symbol, NULL, NULL, &status) : NULL;
}

/* The list is the last thing in the text, so it is read from the end. */
GStrv demangle_parameters(const char *symbol) {
    g_autofree char *text = demangle(symbol);
    if (!text || !g_str_has_suffix(text, ")"))
        return NULL;
    text[strlen(text) - 1] = '\0';
    int depth = 0;
    for (size_t i = strlen(text); i-- > 0;) {
        if (depth == 0 && text[i] == '(')
            return g_strsplit(text + i + 1, "\n ", 0);
        if (depth == 0 && text[i] == ',')
            text[i] = '\n';
        depth += (strchr(")>", text[i]) != NULL) - (strchr("(<", text[i]) != NULL);
    }
    return NULL;
}
