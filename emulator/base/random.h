/* Repeatable randomness for ids, names and fault decisions. Not for keys. */
#pragma once

#include <stdint.h>

#include "base/base.h"

#define RANDOM_DIGITS "0123456789"
#define RANDOM_HEX "0123456789abcdef"
#define RANDOM_BASE36 "0123456789abcdefghijklmnopqrstuvwxyz"

struct random {
    uint64_t state;
};

/* A generator that always gives the same values for the same text: for ids that need no storing. */
NEVER_NULL struct random *random_from(const char *text);

/* A seed from the operating system. */
uint64_t random_entropy(void);

/* 128 bits from the operating system, in hex. Unlike the rest, it may serve as a key. */
NEVER_NULL char *random_secret(void);

uint64_t random_hash(const char *text);
uint64_t random_next(struct random *random);

/* From 0 up to, but not including, `limit`. */
int random_below(struct random *random, int limit);
bool random_chance(struct random *random, double probability);
NEVER_NULL char *random_text(struct random *random, const char *alphabet, size_t size);
NEVER_NULL char *random_uuid(struct random *random);
