// The C side of the plugin, for the adapter.
#pragma once

// These have C++ of their own, so they come first.
#include <glib.h>
#include <stb/stb_ds.h>

#include <memory>

extern "C" {
#include "compiler/plugin/compilation.h"
#include "compiler/plugin/rewrite.h"
#include "proto/limits.h"
#include "proto/variables.h"
}

#include <llvm/ADT/ArrayRef.h>

namespace framefold {

struct FunctionDeleter {
    void operator()(ff_function_t *function) const {
        ff_function_destroy(function);
    }
};
using FlatFunction = std::unique_ptr<ff_function_t, FunctionDeleter>;

template <typename T> llvm::ArrayRef<T> part(const T *array, ff_range_t range) {
    return range.count ? llvm::ArrayRef<T>(array + range.first, range.count) : llvm::ArrayRef<T>();
}

template <typename T> llvm::ArrayRef<T> all(const T *array) {
    return {array, FF_COUNT(array)};
}

// `value` is complete before the array grows, which arrput() does not promise.
template <typename T> void append(T *&array, T value) {
    arrput(array, value);
}

constexpr uint16_t flagIf(bool condition, uint16_t flag) {
    return condition ? flag : 0;
}

} // namespace framefold
