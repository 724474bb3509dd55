#define LPDCS_KERNEL portable
#define LPDCS_VECTOR_BYTES 16
#include "kernels/instance.inc"
