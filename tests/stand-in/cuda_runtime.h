/* A stand-in for as much of the CUDA runtime as the module uses, so that its sources compile and
 * run on the host. It is for tests only. Names and limits are those of NVIDIA's documentation. */
#pragma once

#include <cstddef>
#include <functional>

#define __host__
#define __device__
#define __global__
#define __shared__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads)

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorInvalidResourceHandle,
    cudaErrorIllegalAddress,
    cudaErrorLaunchFailure,
};

enum cudaMemcpyKind {
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
};

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int multiProcessorCount;
    int maxGridSize[3];
};

struct dim3 {
    unsigned x, y, z;

    dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep)
    {
    }
};

using cudaEvent_t = struct StandInEvent *;
using cudaStream_t = struct StandInStream *;

extern dim3 threadIdx, blockIdx, gridDim;
void __syncthreads();

const char *cudaGetErrorString(cudaError_t status);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaMemGetInfo(size_t *free, size_t *total);
cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaMallocHost(void **memory, size_t bytes);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaMemset(void *memory, int value, size_t bytes);
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t from, cudaEvent_t to);

namespace stand_in
{

/* Begins every call. A fault in a kernel stays, as on a device, and fails all that follow. */
cudaError_t enter();
void fault(cudaError_t status);
void count_resource(int change);

/* Device addresses cannot be read on the host. This finds the memory behind one, and faults if it
 * is misaligned or outside every allocation. */
void *reach(const void *address, size_t bytes, size_t alignment);

template <typename T> T &access(T *address)
{
    return *static_cast<T *>(reach(address, sizeof(T), alignof(T)));
}

cudaError_t launch(const std::function<void()> &thread, dim3 grid, dim3 block, size_t shared);

} // namespace stand_in

#define DEVICE_ACCESS(pointer) stand_in::access(pointer)

template <typename Parameter>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameter), dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream)
{
    static_assert(sizeof(Parameter) <= 4096, "a kernel's parameters are limited to 4 KB");

    const Parameter copy = *static_cast<const Parameter *>(arguments[0]);

    return stand_in::launch([&] { kernel(copy); }, grid, block, shared);
}
