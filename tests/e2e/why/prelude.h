/* As much of HIP as the kernels here need. */
#define KERNEL __attribute__((global))
#define DEVICE __attribute__((device))
#define CALLED DEVICE __attribute__((noinline))
#define THREAD __builtin_amdgcn_workitem_id_x()
