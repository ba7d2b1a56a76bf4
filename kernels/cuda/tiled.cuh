/* Our own kernels, for any strides and any number of operands. Offsets are 64-bit throughout, and
 * blocks stride over the work, so that no size is bound by the limits of a grid. The loops that
 * find offsets are not unrolled: nested, that would multiply the code and its compile time. */
#pragma once

#include "kernels/cuda/module.h"

#include <cuda_runtime.h>

/* Every access to global memory goes through this, which lets the tests check its bounds. */
#ifndef DEVICE_ACCESS
#define DEVICE_ACCESS(pointer) (*(pointer))
#endif

extern __shared__ __align__(16) char shared_memory[];

namespace
{

template <typename Real> struct alignas(2 * sizeof(Real)) Complex {
    Real re;
    Real im;

    Complex() = default;
    __device__ Complex(Real real, Real imaginary = 0) : re(real), im(imaginary)
    {
    }
    template <typename Other>
    __device__ explicit Complex(Complex<Other> other) : re(other.re), im(other.im)
    {
    }

    __device__ Complex operator+(Complex other) const
    {
        return {re + other.re, im + other.im};
    }

    __device__ Complex operator*(Complex other) const
    {
        return {re * other.re - im * other.im, re * other.im + im * other.re};
    }
};

/* The threads of a block are a square, and each holds REACH by REACH sums in registers. */
constexpr int SIDE = 16;
constexpr int REACH = TCX_CUDA_TILE / SIDE;
constexpr int DEPTH = 16;

static_assert(SIDE * SIDE == TCX_CUDA_THREADS, "a block is a square of threads");

/* The spare column keeps threads that store down a column out of each other's banks. In c128 this
 * is 33 KB of the 48 KB that a block may always have. */
template <typename T> struct Tiles {
    T of[2][DEPTH][TCX_CUDA_TILE + 1];
};

__host__ __device__ int64_t divide_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit;
}

__host__ __device__ int64_t count_tiles(const TcxCudaLaunch &launch)
{
    return divide_up(launch.length[TCX_CUDA_ROWS], TCX_CUDA_TILE) *
           divide_up(launch.length[TCX_CUDA_COLUMNS], TCX_CUDA_TILE) *
           launch.length[TCX_CUDA_BATCH] * launch.parts;
}

__host__ __device__ int64_t count_groups(const TcxCudaLaunch &launch)
{
    return divide_up(launch.length[TCX_CUDA_ROWS], TCX_CUDA_THREADS / launch.lanes) * launch.parts;
}

__device__ int thread_number()
{
    return static_cast<int>(threadIdx.x);
}

/* Takes the next digit off a number. */
__device__ int64_t take(int64_t &number, int64_t base)
{
    const int64_t digit = number % base;

    number /= base;
    return digit;
}

__device__ int64_t stride_of(const TcxCudaLaunch &launch, int tensor, int axis)
{
    return DEVICE_ACCESS(launch.table + int64_t{tensor + 1} * launch.n_axes + axis);
}

/* Most roles fold to one axis, which needs no division. */
__device__ int64_t offset_of(const TcxCudaLaunch &launch, int tensor, int role, int64_t position)
{
    const int end = launch.first_axis[role + 1];
    int64_t offset = 0;

#pragma unroll 1
    for (int axis = launch.first_axis[role]; axis < end; axis++)
        offset += stride_of(launch, tensor, axis) *
                  (axis + 1 < end ? take(position, DEVICE_ACCESS(launch.table + axis)) : position);
    return offset;
}

struct Place {
    int64_t batch;
    int role; /* rows or columns */
    int64_t kept;
    int64_t summed;
};

/* The product of operands `first` to `end` - 1 at one place. */
template <typename T>
__device__ T product_at(const TcxCudaLaunch &launch, int first, int end, Place place)
{
    const int64_t *addresses = launch.table + int64_t{launch.n_operands + 2} * launch.n_axes;
    T product = T(0);

#pragma unroll 1
    for (int operand = first; operand < end; operand++) {
        const T *data = reinterpret_cast<const T *>(DEVICE_ACCESS(addresses + operand));
        const T factor =
            DEVICE_ACCESS(data + offset_of(launch, operand, TCX_CUDA_BATCH, place.batch) +
                          offset_of(launch, operand, place.role, place.kept) +
                          offset_of(launch, operand, TCX_CUDA_SUMS, place.summed));

        product = operand == first ? factor : product * factor;
    }
    return product;
}

template <typename T> __device__ void store(const TcxCudaLaunch &launch, T *place, T value)
{
    DEVICE_ACCESS(place) = launch.accumulate ? DEVICE_ACCESS(place) + value : value;
}

struct Range {
    int64_t begin;
    int64_t end;
};

__device__ Range range_of_part(const TcxCudaLaunch &launch, int64_t part)
{
    const int64_t length = launch.length[TCX_CUDA_SUMS];
    const int64_t each = divide_up(length, launch.parts);

    return {part * each, (part + 1) * each < length ? (part + 1) * each : length};
}

/* Fills one side's tile from `corner` on, with zeros past the ends. Neighbouring threads go the way
 * that memory does, so that their reads coalesce. */
template <typename T>
__device__ void load_tile(const TcxCudaLaunch &launch, T tile[DEPTH][TCX_CUDA_TILE + 1],
                          Place corner, int64_t sum_end)
{
    const int first = corner.role == TCX_CUDA_ROWS ? 0 : launch.n_row_operands;
    const int end = corner.role == TCX_CUDA_ROWS ? launch.n_row_operands : launch.n_operands;
    const bool along_sum = offset_of(launch, first, TCX_CUDA_SUMS, 1) == 1;

#pragma unroll 1
    for (int slot = thread_number(); slot < DEPTH * TCX_CUDA_TILE; slot += TCX_CUDA_THREADS) {
        const int k = along_sum ? slot % DEPTH : slot / TCX_CUDA_TILE;
        const int i = along_sum ? slot / DEPTH : slot % TCX_CUDA_TILE;
        const Place place = {corner.batch, corner.role, corner.kept + i, corner.summed + k};

        tile[k][i] = place.kept < launch.length[place.role] && place.summed < sum_end
                         ? product_at<T>(launch, first, end, place)
                         : T(0);
    }
}

/* A step with a matrix shape: the operands of each side are multiplied as its tile is loaded. */
template <typename T>
__global__ void __launch_bounds__(TCX_CUDA_THREADS) multiply_tiles(const TcxCudaLaunch launch)
{
    Tiles<T> &tiles = *reinterpret_cast<Tiles<T> *>(shared_memory);
    const int down = thread_number() / SIDE;
    const int across = thread_number() % SIDE;

    for (int64_t tile = blockIdx.x; tile < count_tiles(launch); tile += gridDim.x) {
        int64_t rest = tile;
        const int64_t left =
            TCX_CUDA_TILE * take(rest, divide_up(launch.length[TCX_CUDA_COLUMNS], TCX_CUDA_TILE));
        const int64_t top =
            TCX_CUDA_TILE * take(rest, divide_up(launch.length[TCX_CUDA_ROWS], TCX_CUDA_TILE));
        const int64_t batch = take(rest, launch.length[TCX_CUDA_BATCH]);
        const Range range = range_of_part(launch, rest);
        T sums[REACH][REACH] = {};

        for (int64_t first = range.begin; first < range.end; first += DEPTH) {
            load_tile(launch, tiles.of[0], {batch, TCX_CUDA_ROWS, top, first}, range.end);
            load_tile(launch, tiles.of[1], {batch, TCX_CUDA_COLUMNS, left, first}, range.end);
            __syncthreads();
#pragma unroll 4
            for (int k = 0; k < DEPTH; k++) {
                for (int i = 0; i < REACH; i++) {
                    for (int j = 0; j < REACH; j++)
                        sums[i][j] = sums[i][j] + tiles.of[0][k][down + i * SIDE] *
                                                      tiles.of[1][k][across + j * SIDE];
                }
            }
            __syncthreads();
        }

        T *result = static_cast<T *>(launch.result) + rest * launch.part_stride +
                    offset_of(launch, launch.n_operands, TCX_CUDA_BATCH, batch);
        int64_t columns[REACH];

        for (int j = 0; j < REACH; j++)
            columns[j] = offset_of(launch, launch.n_operands, TCX_CUDA_COLUMNS,
                                   left + across + int64_t{j} * SIDE);
        for (int i = 0; i < REACH; i++) {
            const int64_t row = top + down + int64_t{i} * SIDE;
            const int64_t start = offset_of(launch, launch.n_operands, TCX_CUDA_ROWS, row);

            for (int j = 0; j < REACH; j++) {
                if (row < launch.length[TCX_CUDA_ROWS] &&
                    left + across + int64_t{j} * SIDE < launch.length[TCX_CUDA_COLUMNS])
                    store(launch, result + start + columns[j], sums[i][j]);
            }
        }
    }
}

/* Any other step. Neighbouring threads share an element's sum, which is kept in the Wide type, and
 * join their parts of it in shared memory. */
template <typename T, typename Wide>
__global__ void __launch_bounds__(TCX_CUDA_THREADS) sum_elements(const TcxCudaLaunch launch)
{
    Wide *sums = reinterpret_cast<Wide *>(shared_memory);
    const int per_block = TCX_CUDA_THREADS / launch.lanes;
    const int own = thread_number();
    const int lane = own % launch.lanes;

    for (int64_t group = blockIdx.x; group < count_groups(launch); group += gridDim.x) {
        int64_t part = group;
        const int64_t row =
            per_block * take(part, divide_up(launch.length[TCX_CUDA_ROWS], per_block)) +
            own / launch.lanes;
        const bool inside = row < launch.length[TCX_CUDA_ROWS];
        const Range range = range_of_part(launch, part);
        Wide sum = Wide(0);

        for (int64_t k = range.begin + lane; inside && k < range.end; k += launch.lanes)
            sum =
                sum + Wide(product_at<T>(launch, 0, launch.n_operands, {0, TCX_CUDA_ROWS, row, k}));
        for (int half = launch.lanes / 2; half > 0; half /= 2) {
            sums[own] = sum;
            __syncthreads();
            if (lane < half)
                sum = sum + sums[own + half];
            __syncthreads();
        }
        if (inside && lane == 0)
            store(launch,
                  static_cast<T *>(launch.result) + part * launch.part_stride +
                      offset_of(launch, launch.n_operands, TCX_CUDA_ROWS, row),
                  T(sum));
    }
}

} // namespace
