// The three small arrays lie inside the large one.
// Right: with -g, the debugger finds `first` and `second` at the addresses that the kernel stores.

__attribute__((noinline)) static void fill(int *array, global int *in)
{
    array[in[0]] = in[1];
    in[2] = array[in[3]];
}

kernel void k(global int *out, global int *in)
{
    {
        int large[1000];
        fill(large, in);
    }
    {
        int first[300], second[200], third[100];
        fill(first, in);
        fill(second, in);
        fill(third, in);
        out[0] = (int)(size_t)first;
        out[1] = (int)(size_t)second;
    }
}
