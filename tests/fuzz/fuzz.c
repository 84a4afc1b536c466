/* libFuzzer's target: fold on any bytes. FLAMEKIT_FORMAT names the parser, or content chooses. */
#include <stdlib.h>

#include "collapse/formats.h"
#include "tests/support/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct fold_settings settings;
    fold_settings_init(&settings);
    const char *format = getenv("FLAMEKIT_FORMAT");
    for (size_t i = 0; format && format_name(i); i++)
        if (strcmp(format, format_name(i)) == 0)
            settings.format = (int)i;
    /* Paths in the input lead nowhere, and its length picks the options. */
    settings.symbols.symfs = "/dev/null";
    settings.parallelism = (struct parallelism){.workers = 1, .chunk_size = size & 1 ? 64 : 0};
    settings.naming.tag = settings.naming.addrs = settings.srcline = size & 2;
    settings.selection.keep_order = settings.header = settings.naming.no_comm = size & 4;
    if (format && strncmp(format, "perf", 4) == 0 && size % 5 < 3) {
        settings.trace.wakeup = size % 5 == 0;
        settings.trace.off_cpu = size % 5 == 1;
        settings.trace.weight_field = size % 5 == 2 ? "got" : NULL;
    }
    struct fold_result result = run_fold((struct span){(const char *)data, size}, &settings);
    fold_result_deinit(&result);
    return 0;
}
