#include "base/library.h"

#include <dlfcn.h>

bool library_bind(void *library, const LibrarySymbol *symbols, size_t count, GError **error) {
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return fail(error, "%s", dlerror());
        memcpy(symbols[i].pointer, &address, sizeof address);
    }
    return true;
}
