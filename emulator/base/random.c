#include "base/random.h"

#include <string.h>
#include <sys/random.h>

#include "base/arena.h"
#include "base/log.h"
#include "base/text.h"

/* SplitMix64's finaliser. */
static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
    value = (value ^ value >> 27) * 0x94D049BB133111EBU;
    return value ^ value >> 31;
}

/* FNV-1a. Ids that users have stored are derived from it, so it must never change. */
uint64_t random_hash(const char *text)
{
    uint64_t hash = 0xCBF29CE484222325U;

    for (; text != NULL && *text != '\0'; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    return mix(hash);
}

struct random *random_from(const char *text)
{
    struct random *random = NEW(struct random);

    random->state = random_hash(text);
    return random;
}

uint64_t random_entropy(void)
{
    uint64_t seed = 0;

    if (getrandom(&seed, sizeof(seed), 0) != sizeof(seed))
        log_fatal("the system gives no random numbers");
    return seed;
}

char *random_secret(void)
{
    return text_printf("%016llx%016llx", (unsigned long long)random_entropy(), (unsigned long long)random_entropy());
}

uint64_t random_next(struct random *random)
{
    random->state += 0x9E3779B97F4A7C15U;
    return mix(random->state);
}

int random_below(struct random *random, int limit)
{
    return limit > 0 ? (int)(random_next(random) % (uint64_t)limit) : 0;
}

bool random_chance(struct random *random, double probability)
{
    return (double)(random_next(random) >> 11) * 0x1p-53 < probability;
}

char *random_text(struct random *random, const char *alphabet, size_t size)
{
    char *text = arena_alloc(size + 1);
    int choices = (int)strlen(alphabet);

    for (size_t i = 0; i < size; i++)
        text[i] = alphabet[random_below(random, choices)];
    return text;
}

char *random_uuid(struct random *random)
{
    char *uuid = random_text(random, RANDOM_HEX, 36);

    uuid[8] = uuid[13] = uuid[18] = uuid[23] = '-';
    uuid[14] = '4';
    uuid[19] = "89ab"[random_below(random, 4)];
    return uuid;
}
