#include "model/probe_digests.h"

#include "model/schema.h"

void probe_digests_clear(ProbeDigests *digests) {
    FOR_EACH (digest, *digests) {
        g_free(digest->instruction);
        g_free(digest->blocks.at);
    }
    g_free(digests->at);
    *digests = (ProbeDigests){0};
}

const ProbeDigest *probe_digests_find(const ProbeDigests *digests, const char *instruction) {
    FOR_EACH (digest, *digests) {
        if (g_str_equal(digest->instruction, instruction))
            return digest;
    }
    return NULL;
}

char *probe_digests_format(const ProbeDigests *digests) {
    g_autoptr(json_t) object = json_object();
    FOR_EACH (digest, *digests) {
        json_t *hashes = digest->missing ? json_null() : json_array();
        FOR_EACH (hash, digest->blocks) {
            json_array_append_new(hashes, json_sprintf("%016" G_GINT64_MODIFIER "x", *hash));
        }
        json_object_set_new(object, digest->instruction, hashes);
    }
    return json_dumps(object, JSON_COMPACT);
}

static bool read_hashes(ProbeDigest *digest, const json_t *hashes) {
    digest->missing = json_is_null(hashes);
    for (size_t i = 0; i < json_array_size(hashes); i++) {
        const char *text = json_string_value(json_array_get(hashes, i));
        guint64 hash = 0;
        if (!text || !g_ascii_string_to_unsigned(text, 16, 0, UINT64_MAX, &hash, NULL))
            return false;
        LIST_ADD(digest->blocks, hash);
    }
    return digest->missing || json_is_array(hashes);
}

bool probe_digests_parse(ProbeDigests *digests, const char *text) {
    g_autoptr(json_t) object = json_loads(text, 0, NULL);
    const char *instruction;
    json_t *hashes;
    json_object_foreach(object, instruction, hashes) {
        ProbeDigest *digest = LIST_NEW(*digests);
        digest->instruction = g_strdup(instruction);
        if (!read_hashes(digest, hashes))
            return false;
    }
    return digests->count > 0;
}
