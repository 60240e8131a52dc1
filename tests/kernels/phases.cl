// Kernels that work in phases, each with a private table of its own. The tables are indexed by data, so
// they stay in memory, and no two phases overlap, so stack colouring lets them share it.

// The most frequent byte of a row, then the most frequent difference between neighbours.
__kernel void two_histograms(__global const uchar *pixels, __global uint *modes, uint width) {
    uint row = __builtin_amdgcn_workitem_id_x();
    __global const uchar *line = pixels + row * width;
    uint best = 0;
    {
        uint values[256] = {0};
        for (uint x = 0; x < width; x++)
            if (++values[line[x]] > values[best])
                best = line[x];
    }
    modes[2 * row] = best;
    best = 0;
    {
        uint steps[256] = {0};
        for (uint x = 1; x < width; x++) {
            uchar step = line[x] - line[x - 1];
            if (++steps[step] > steps[best])
                best = step;
        }
    }
    modes[2 * row + 1] = best;
}

// Finds a leaf by a depth-first walk of a binary tree, or by a breadth-first one.
__kernel void find_leaf(__global const int2 *children, __global int *leaves, int depth_first) {
    uint id = __builtin_amdgcn_workitem_id_x();
    int node = 0;
    if (depth_first) {
        int stack[64];
        for (int top = 0; node != leaves[id] && top >= 0 && top < 64;) {
            if (children[node].x) {
                stack[top++] = children[node].y;
                node = children[node].x;
            } else if (--top >= 0) {
                node = stack[top];
            }
        }
    } else {
        int queue[128];
        for (int head = 0, tail = 0; node != leaves[id] && tail < 127; node = queue[head++]) {
            if (children[node].x) {
                queue[tail++] = children[node].x;
                queue[tail++] = children[node].y;
            }
            if (head == tail)
                break;
        }
    }
    leaves[id] = node;
}

// Both tables are in use at once: there is nothing to save.
__kernel void compose_permutations(__global uint *data, uint count) {
    uint id = __builtin_amdgcn_workitem_id_x();
    uint first[128] = {0}, second[128] = {0};
    for (uint i = 0; i < count; i++) {
        first[data[2 * i] % 128] = i;
        second[data[2 * i + 1] % 128] = i;
    }
    data[id] = second[first[id % 128] % 128];
}
