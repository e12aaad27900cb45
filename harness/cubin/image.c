#include "harness/cubin/image.h"

#include "harness/cubin/attributes.h"
#include "harness/cubin/link.h"

/* A GPU gives a thread no more local memory than this. */
enum { MAX_STACK_BYTES = 512 << 10 };

/* The driver's part of bank 0 is smallest before sm_90. */
enum { MIN_PARAMETER_BASE = 0x160 };

/* An offset into one section of code, as an address in the image. */
static bool locate(const CubinFile *file, LinkedCode code, uint32_t offset, uint32_t *address,
                   GError **error) {
    *address = code.address + offset;
    return (offset < file->sections.at[code.section].size && offset % INSTRUCTION_BYTES == 0) ||
           fail_damaged(error, "an attribute names an instruction that is not there");
}

/* Each branch has its offset, a word of no use here, the number of its targets, and those. */
static bool read_jump_targets(Image *image, const CubinFile *file, LinkedCode code,
                              const CubinAttribute *attribute, GError **error) {
    for (size_t at = 0; at < attribute->count;) {
        JumpTarget jump;
        size_t end = at + 3 + attribute_word(attribute, at + 2);
        if (end > attribute->count)
            return fail_damaged(error, "a list of branch targets is incomplete");
        if (!locate(file, code, attribute_word(attribute, at), &jump.branch, error))
            return false;
        for (at += 3; at < end; at++) {
            if (!locate(file, code, attribute_word(attribute, at), &jump.target, error))
                return false;
            LIST_ADD(image->jump_targets, jump);
        }
    }
    return true;
}

static bool read_warp_syncs(Image *image, const CubinFile *file, LinkedCode code,
                            const CubinAttribute *attribute, GError **error) {
    for (size_t i = 0; i < attribute->count; i++)
        if (!locate(file, code, attribute_word(attribute, i), LIST_NEW(image->warp_syncs), error))
            return false;
    return true;
}

static bool read_instruction_notes(Image *image, const CubinFile *file, LinkedCode code,
                                   GError **error) {
    g_auto(CubinAttributes) attributes = {0};
    if (!attributes_read(&attributes, file, code.section, error))
        return false;
    FOR_EACH (attribute, attributes) {
        if (attribute->kind == ATTRIBUTE_INDIRECT_BRANCH_TARGETS &&
            !read_jump_targets(image, file, code, attribute, error))
            return false;
        if (attribute->kind == ATTRIBUTE_COOP_GROUP_INSTR_OFFSETS &&
            !read_warp_syncs(image, file, code, attribute, error))
            return false;
    }
    return true;
}

/* __launch_bounds__ sets only x, but .maxntid limits the product of all three. */
static uint32_t thread_limit(const CubinAttribute *attribute) {
    uint64_t product = 1;
    for (size_t i = 0; i < 3; i++)
        product = MIN(product * attribute_word(attribute, i), UINT32_MAX);
    return (uint32_t)product;
}

/* Without parameters, bank 0 has only the driver's part. */
static bool read_launch(Image *image, const CubinFile *file, const CubinSymbol *kernel,
                        GError **error) {
    g_auto(CubinAttributes) attributes = {0};
    if (!image->banks[0])
        return fail_damaged(error, "the kernel has no constant bank 0");
    if (!attributes_read(&attributes, file, kernel->section, error))
        return false;
    image->parameter_base = image->banks[0]->len;
    FOR_EACH (attribute, attributes) {
        if (attribute->kind == ATTRIBUTE_PARAM_CBANK)
            image->parameter_base = attribute_word(attribute, 1) & 0xffff;
        if (attribute->kind == ATTRIBUTE_MAX_THREADS)
            image->max_threads = thread_limit(attribute);
        for (size_t i = 0; attribute->kind == ATTRIBUTE_REQNTID && i < 3; i++)
            image->required_block[i] = attribute_word(attribute, i);
    }
    if (image->parameter_base < MIN_PARAMETER_BASE || image->parameter_base > image->banks[0]->len)
        return fail_damaged(error, "constant bank 0 has no room for the driver");
    g_autoptr(GArray) spans = attributes_parameters(&attributes, error);
    for (guint i = 0; spans && i < spans->len; i++) {
        ParameterSpan span = g_array_index(spans, ParameterSpan, i);
        ParameterPlace place = {image->parameter_base + span.offset, span.size};
        if (place.offset + place.size > image->banks[0]->len)
            return fail_damaged(error, "a parameter lies outside constant bank 0");
        LIST_ADD(image->parameters, place);
    }
    return spans != NULL;
}

static bool is_linked(const LinkedCodes *linked, size_t section) {
    FOR_EACH (code, *linked) {
        if (code->section == section)
            return true;
    }
    return false;
}

/* ptxas or the linker gives the stack of the deepest chain of calls, if it knows all of them.
 * Otherwise the frames of all functions together are enough for any chain without recursion. */
static bool read_stack_size(Image *image, const CubinFile *file, const CubinSymbol *kernel,
                            const LinkedCodes *linked, GError **error) {
    g_auto(CubinAttributes) attributes = {0};
    if (!attributes_read(&attributes, file, 0, error))
        return false;
    uint32_t deepest = UINT32_MAX;
    uint64_t all_frames = 0;
    FOR_EACH (attribute, attributes) {
        uint32_t index = attribute_word(attribute, 0);
        if (index >= file->symbols.count || !is_linked(linked, file->symbols.at[index].section))
            continue;
        if (attribute->kind == ATTRIBUTE_FRAME_SIZE)
            all_frames += attribute_word(attribute, 1);
        if (attribute->kind == ATTRIBUTE_MIN_STACK_SIZE && &file->symbols.at[index] == kernel)
            deepest = attribute_word(attribute, 1);
    }
    uint64_t size = deepest == UINT32_MAX || file->relocatable ? all_frames : deepest;
    image->stack_size = (uint32_t)size;
    return size <= MAX_STACK_BYTES ||
           fail(error, "the kernel needs more than the %d KiB of local memory that a GPU has",
                MAX_STACK_BYTES >> 10);
}

static bool take_linked(Image *image, const CubinFile *file, const CubinSymbol *kernel,
                        LinkedCodes *sections, GError **error) {
    LinkedKernel linked;
    bool complete = link_kernel(&linked, file, kernel, error);
    *sections = linked.sections;
    image->code = linked.code;
    image->variables = linked.variables;
    memcpy((void *)image->banks, (void *)linked.banks, sizeof image->banks);
    image->functions = linked.functions;
    image->shared_start = linked.shared_start;
    image->shared_static_end = linked.shared_static_end;
    return complete;
}

static bool load(Image *image, const CubinFile *file, LinkedCodes *linked, GError **error) {
    if (file->arch < IMAGE_OLDEST_ARCH)
        return fail(error, "the emulator runs machine code for sm_%d and later, not for sm_%d",
                    IMAGE_OLDEST_ARCH, file->arch);
    const CubinSymbol *kernel = cubin_file_kernel(file, image->name, error);
    if (!kernel || !take_linked(image, file, kernel, linked, error))
        return false;
    FOR_EACH (code, *linked) {
        if (!read_instruction_notes(image, file, *code, error))
            return false;
    }
    return read_launch(image, file, kernel, error) &&
           read_stack_size(image, file, kernel, linked, error);
}

Image *image_load(GBytes *cubin, const char *kernel, GError **error) {
    g_auto(CubinFile) file = {0};
    if (!cubin_file_read(&file, cubin, error))
        return NULL;
    g_autoptr(Image) image = g_new0(Image, 1);
    image->name = g_strdup(kernel);
    image->arch = file.arch;
    LinkedCodes linked = {0};
    bool loaded = load(image, &file, &linked, error);
    g_free(linked.at);
    return loaded ? g_steal_pointer(&image) : NULL;
}

void image_free(Image *image) {
    if (!image)
        return;
    FOR_EACH (function, image->functions)
        g_free(function->name);
    for (size_t i = 0; i < CONSTANT_BANKS; i++)
        g_clear_pointer(&image->banks[i], g_byte_array_unref);
    g_clear_pointer(&image->code, g_byte_array_unref);
    g_clear_pointer(&image->variables, g_byte_array_unref);
    g_strfreev(image->listing);
    g_free(image->functions.at);
    g_free(image->jump_targets.at);
    g_free(image->warp_syncs.at);
    g_free(image->parameters.at);
    g_free(image->name);
    g_free(image);
}
