/* IPv4 address blocks. */
#pragma once

#include <stdint.h>

#include "base/base.h"

struct cidr {
    uint32_t address;
    int prefix;
};

/* Reads "10.0.0.0/16", or a bare address as a /32. Host bits are kept. */
bool cidr_parse(const char *text, struct cidr *cidr);
NEVER_NULL char *cidr_format(struct cidr cidr);
uint64_t cidr_size(struct cidr cidr);

/* The address `offset` places after the block's first. */
NEVER_NULL char *cidr_host(struct cidr cidr, uint32_t offset);

/* Both take text, and are false if either is no block. */
bool cidr_contains(const char *outer, const char *inner);
bool cidr_overlaps(const char *a, const char *b);
