/* Between libFuzzer, which ships no header for C, and the targets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each target defines this. It runs in a fresh arena, a NUL follows the text, and it aborts on a fault. */
void fuzz_input(const char *text, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
