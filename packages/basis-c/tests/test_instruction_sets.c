/* The engine's detection against the compiler's own. Where qemu-x86_64 is installed, this also runs
 * on processors that lack XSAVE, whose xgetbv instruction would end the process. */
#include "support.h"

void run_tests(void) {
#if defined(__x86_64__) && !defined(_WIN32) /* Zig's runtime for Windows has no such detection. */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    const char *expected = avx512 ? "avx512 avx2 scalar" : avx2 ? "avx2 scalar" : "scalar";
    CHECK(strcmp(basis_supported_isas(), expected) == 0);
#endif
    CHECK(strstr(basis_supported_isas(), basis_isa()) != NULL);
}
