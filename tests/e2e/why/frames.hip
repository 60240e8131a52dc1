// A kernel for each way of coming by scratch, but spills.
#include "prelude.h"

CALLED int look_up(const int *in, int i) {
    int table[200];
    for (int j = 0; j < 200; j++)
        table[j] = in[j];
    return table[i];
}

CALLED void fill(int *pair) {
    pair[1] = look_up(pair, pair[0]);
}

CALLED int shallow(int i) {
    volatile int one = i;
    return one;
}

KERNEL void in_callee(int *out) {
    fill(out + shallow(out[0]));
}

KERNEL void in_turns(int *out, int i) {
    {
        int small[4] = {i};
        fill(small);
        out[0] = small[1];
    }
    {
        alignas(64) int large[8] = {i};
        fill(large);
        out[1] = large[1];
    }
}

KERNEL void published(int *volatile *out) {
    int cell[2] = {1, 2};
    *out = cell;
}

struct wide {
    int words[40];
};

CALLED int add_up(wide value, int i) {
    alignas(128) volatile int aligned = i;
    return value.words[i] + aligned;
}

KERNEL void by_value(wide *in, int *out) {
    *out = add_up(in[THREAD], *out);
}

#define SIX(x) x##0, x##1, x##2, x##3, x##4, x##5
CALLED long many(SIX(long a), SIX(long b), SIX(long c)) {
    return a0 * a1 * a2 * a3 * a4 * a5 * b0 * b1 * b2 * b3 * b4 * b5 * c0 * c1 * c2 * c3 * c4 * c5;
}

KERNEL void in_arguments(long *p) {
    *p = many(SIX(p[THREAD] + 1), SIX(p[THREAD] + 2), SIX(p[THREAD] + 3));
}

CALLED int odd(int n);
CALLED int even(int n) {
    volatile int kept[3] = {n};
    return n ? odd(n - 1) * kept[0] : 1;
}
CALLED int odd(int n) {
    volatile int kept[20] = {n};
    return n ? even(n - 1) * kept[0] : 0;
}

KERNEL void recursive(int *out) {
    *out = even(*out);
}

KERNEL void recursive_too(int *out) {
    *out = odd(*out);
}

KERNEL void indirect(void (*callback)()) {
    callback();
}

DEVICE void elsewhere(int *);
KERNEL void external(int *out) {
    int result;
    elsewhere(&result);
    *out = result;
}

#if __clang_major__ > 19
KERNEL void sized_late(int *out, int count) {
    volatile int row[count];
    row[THREAD] = count;
    *out = row[0];
}
#endif

KERNEL void plain(int *out) {
    *out = 1;
}

KERNEL void plain_too(int *out) {
    *out = 2;
}
