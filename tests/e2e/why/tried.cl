// The same in OpenCL. SIZE stays as it is.
kernel SIZE LIMITS void tried(volatile global int *data) {
    int held[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        held[i] = data[__builtin_amdgcn_workitem_id_x()];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        data[__builtin_amdgcn_workitem_id_x()] = held[i];
}
