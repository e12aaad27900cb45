// What the kernels of this folder share. tests/support/block_kernel.h has the host's side.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef long long i64;

enum : u32 { THREADS = 2048, ROWS = 32, ALL = 0xffffffff };

struct Memory {
    u32 words[THREADS];
    float reals[THREADS];
    u32 outputs[ROWS][THREADS];
};

struct Settings {
    signed char small;
    double wide;
    short table[7];
    u32 count;
};

// Each value that a thread puts goes in the next row of its own column.
struct Thread {
    Memory *memory;
    u32 size = blockDim.x * blockDim.y * blockDim.z;
    u32 rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    u32 index = ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * size + rank;
    u32 lane = rank % 32;
    u32 word = memory->words[index];
    float real = memory->reals[index];
    u32 row = 0;

    __device__ Thread(Memory *memory) : memory(memory) {
    }
    __device__ void put(u32 value) {
        memory->outputs[row++][index] = value;
    }
    __device__ void put_real(float value) {
        put(__float_as_uint(value));
    }
    __device__ void put_long(u64 value) {
        put(value);
        put(value >> 32);
    }
};

#define KERNEL(name)                                                                               \
    static __device__ __forceinline__ void name##_body(Thread t, const Settings &settings);        \
    extern "C" __global__ void name(Memory *memory, Settings settings) {                           \
        name##_body(memory, settings);                                                             \
    }                                                                                              \
    static __device__ __forceinline__ void name##_body(Thread t, const Settings &settings)
