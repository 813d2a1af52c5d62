#include "base/cidr.h"

#include <arpa/inet.h>

#include "base/text.h"

bool cidr_parse(const char *text, struct cidr *cidr)
{
    struct in_addr address;
    long long prefix = 32;

    if (text == NULL)
        return false;

    const char *host = text_head(text, '/');
    const char *rest = text_after(text + text_length(host), "/");
    if (inet_pton(AF_INET, host, &address) != 1 || (rest != NULL && !text_to_int(rest, &prefix)))
        return false;
    if (prefix < 0 || prefix > 32)
        return false;
    *cidr = (struct cidr){ntohl(address.s_addr), (int)prefix};
    return true;
}

uint64_t cidr_size(struct cidr cidr)
{
    return (uint64_t)1 << (32 - cidr.prefix);
}

static uint32_t network_of(uint32_t address, struct cidr block)
{
    return address & (uint32_t) ~(cidr_size(block) - 1);
}

char *cidr_host(struct cidr cidr, uint32_t offset)
{
    uint32_t host = network_of(cidr.address, cidr) + offset;

    return text_printf("%u.%u.%u.%u", host >> 24, host >> 16 & 255, host >> 8 & 255, host & 255);
}

char *cidr_format(struct cidr cidr)
{
    return text_printf("%s/%d", cidr_host(cidr, 0), cidr.prefix);
}

bool cidr_contains(const char *outer, const char *inner)
{
    struct cidr large;
    struct cidr small;

    return cidr_parse(outer, &large) && cidr_parse(inner, &small) && large.prefix <= small.prefix &&
           network_of(large.address, large) == network_of(small.address, large);
}

bool cidr_overlaps(const char *a, const char *b)
{
    return cidr_contains(a, b) || cidr_contains(b, a);
}
