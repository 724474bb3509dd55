#ifdef __x86_64__
#define LPDCS_KERNEL avx2
#define LPDCS_VECTOR_BYTES 32
#define LPDCS_TARGET "avx2,fma,bmi,popcnt"
#include "kernels/instance.inc"
#endif
