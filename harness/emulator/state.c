#include "harness/emulator/state.h"

static PlaceName place_name(const uint32_t place[3], const uint32_t size[3]) {
    PlaceName name;
    if (size[1] * size[2] == 1)
        g_snprintf(name.text, sizeof name.text, "%u", place[0]);
    else
        g_snprintf(name.text, sizeof name.text, "(%u, %u, %u)", place[0], place[1], place[2]);
    return name;
}

PlaceName machine_thread_name(const Machine *machine, uint32_t thread) {
    const uint32_t *size = machine->block;
    const uint32_t place[] = {thread % size[0], thread / size[0] % size[1],
                              thread / size[0] / size[1]};
    return place_name(place, size);
}

PlaceName machine_block_name(const Machine *machine) {
    return place_name(machine->block_place, machine->grid);
}
