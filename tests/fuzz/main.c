/* What libFuzzer calls. TCX_FUZZ names the target. */
#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size)
{
    const FuzzTarget *target = fuzz_targets;

    while (target->name && g_strcmp0(target->name, g_getenv("TCX_FUZZ")) != 0)
        target++;
    if (!target->name)
        g_error("TCX_FUZZ names no target");
    target->try_bytes((const char *)bytes, size);
    return 0;
}
