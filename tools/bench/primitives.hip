// Instantiates rocPRIM's sort, scan and reduction, for the launcher's benchmark.
#include <hip/hip_runtime.h>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

template <typename T> bool sort_scan_reduce(void *room, size_t &bytes, T *in, T *out, size_t count) {
    return rocprim::radix_sort_keys(room, bytes, in, out, count) == hipSuccess &&
           rocprim::inclusive_scan(room, bytes, out, in, count, rocprim::plus<T>()) == hipSuccess &&
           rocprim::reduce(room, bytes, in, out, count, rocprim::maximum<T>()) == hipSuccess;
}

template bool sort_scan_reduce(void *, size_t &, int *, int *, size_t);
template bool sort_scan_reduce(void *, size_t &, double *, double *, size_t);
