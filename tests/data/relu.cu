// relu-cuda-12.1.cubin is this file, from NVRTC 12.1.105 with -arch=sm_90 --use_fast_math.
__global__ void relu(int n, const float *x, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = x[i] <= 0 ? 0.0f : x[i];
}
