// Two small tables follow a large one, on the device and on the host. It needs no HIP headers.
#define DEVICE __attribute__((device))

extern "C" int hipLaunchKernel(...);

template <int size> __attribute__((host, always_inline)) DEVICE int look_up(const int *keys) {
    volatile int table[size];
    table[keys[0]] = keys[1];
    return table[keys[2]];
}

extern "C" __attribute__((global)) void tables(int *keys) {
    keys[3] = look_up<1000>(keys);
    volatile int low[400], high[400];
    low[keys[4]] = high[keys[5]];
    high[keys[6]] = low[keys[7]];
}

int on_the_host(const int *keys) {
    return look_up<1000>(keys) + look_up<400>(keys);
}
