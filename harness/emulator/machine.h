/* The inside of a Machine, shared by its set-up (machine.c), its inner loop (execute.simd.c) and
 * its memory (access.c). */
#pragma once

#include "harness/emulator/emulator.h"
#include "harness/emulator/races.h"

/* An instruction with its operands' addresses. */
typedef struct {
    const Instruction *instruction;
    LaneLoop loop; /* null unless a call to it is all there is to do */
    void *result;
    const void *sources[MAX_SOURCES];
    const uint32_t *guard;
    bool only_definition; /* of its result */
    bool temporary;       /* only later steps of its basic block read the result */
} MachineStep;

enum { BUFFER_PARAMETERS, BUFFER_VARIABLES, OWN_BUFFERS };

struct Machine {
    const Program *program;
    uint8_t *registers;
    void **slots;       /* into registers; null for a slot that nothing uses */
    MachineStep *steps; /* the program's instructions, then its prologue */
    uint32_t *local;    /* word w of lane i is at [w * LANES + i] */
    uint64_t *visited;  /* for each basic block, the last wave that ran it */
    uint64_t wave;      /* counts the blocks of threads that have run */
    Buffer own[OWN_BUFFERS];
    const Launch *launch;
    Races *races; /* null unless the launch is watched for them */
    GError **error;
};

typedef struct {
    /* Runs the prologue, then every block of threads. */
    bool (*execute)(Machine *machine);
} Executor;

ISA_DECLARE(Executor, executor);

/* The memory behind [address, address + size), or NULL. Not for local addresses. */
void *machine_locate(const Machine *machine, uint64_t address, size_t size, bool writing);

/* A load, store or atomic addition, by one lane after another where `mask` is set. */
bool machine_access(Machine *machine, const MachineStep *step, const uint64_t *addresses,
                    const uint32_t *mask, uint64_t first_thread);
