// A static kernel with a table of WORDS words in scratch. USER names the host variable that keeps it.
struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

static __attribute__((global)) void pick(int *keys) {
    volatile int table[WORDS];
    table[keys[0]] = keys[1];
    keys[2] = table[keys[3]];
}

void *USER = (void *)pick;
