// Enough of CUDA for a one-dimensional kernel without barriers or shared memory.
#include <math.h>
#include <string.h>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline

static struct { unsigned x; } gridDim, blockDim, blockIdx, threadIdx;

template <class T> T host_argument(const char* bytes) {
    T value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

template <class... T, size_t... I>
bool host_run(void (*kernel)(T...), const char** arguments, const size_t* sizes, std::index_sequence<I...>) {
    if (((sizes[I] != sizeof(T)) || ...)) return false;
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x)
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) kernel(host_argument<T>(arguments[I])...);
    return true;
}

template <class... T> bool host_run(void (*kernel)(T...), unsigned count, const char** arguments, const size_t* sizes) {
    return count == sizeof...(T) && host_run(kernel, arguments, sizes, std::index_sequence_for<T...>());
}

#define HOST_LAUNCHER(kernel)                                                                             \
    extern "C" int host_launch(unsigned blocks, unsigned threads, unsigned count, const char** arguments, \
                               const size_t* sizes) {                                                     \
        gridDim.x = blocks;                                                                               \
        blockDim.x = threads;                                                                             \
        return host_run(kernel, count, arguments, sizes);                                                 \
    }
