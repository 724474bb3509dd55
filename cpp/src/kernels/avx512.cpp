#ifdef __x86_64__
#define LPDCS_KERNEL avx512
#define LPDCS_VECTOR_BYTES 64
#define LPDCS_TARGET "avx2,fma,bmi,popcnt,avx512f,avx512dq,avx512bw,avx512vl"
#include "kernels/instance.inc"
#endif
