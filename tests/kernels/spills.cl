// Kernels under a tight register limit, as when tuning for occupancy. Each round spills values that the
// next does not need, so slot colouring lets the rounds share their slots.

#define TAPS 40
#define ROUNDS 3

// Loads all its samples before it uses the first; volatile keeps the compiler from reordering that.
__attribute__((amdgpu_num_vgpr(24))) __kernel void filter_rounds(__global volatile float *samples) {
    samples += __builtin_amdgcn_workitem_id_x() * TAPS;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        float window[TAPS];
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            window[i] = samples[i];
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            samples[i] = window[TAPS - 1 - i] * 0.75f + window[(i + round + 7) % TAPS];
    }
}

// The keys are the same for the whole wave, so they live in SGPRs, and spill to lanes.
__attribute__((amdgpu_num_sgpr(32))) __kernel void mix_keys(__constant volatile uint *keys,
                                                            __global volatile uint *state) {
    state += __builtin_amdgcn_workitem_id_x();
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        uint key[TAPS];
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            key[i] = __builtin_amdgcn_readfirstlane(keys[round * TAPS + i]);
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            *state = *state * key[TAPS - 1 - i] ^ key[(i + 7) % TAPS];
    }
}
