/* Runs a fuzz target once on each file, for builds without libFuzzer. */
#include "base/file.h"
#include "base/log.h"
#include "fuzz/fuzz.h"

int main(int argc, char **argv)
{
    if (argc < 2)
        log_fatal("%s has no corpus", argv[0]);
    for (int i = 1; i < argc; i++) {
        size_t size;
        const char *data = file_read(argv[i], &size);

        if (data == NULL)
            log_fatal("cannot read %s", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
    }
    return 0;
}
