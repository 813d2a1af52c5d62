/* Secrets that are known by their value, such as a template's hidden parameters, and how they are found in JSON. */
#pragma once

#include "base/map.h"
#include "wire/json.h"

/* All zeros is empty. */
struct hidden {
    struct strings parts; /* Found anywhere in a text. */

    /*
     * Under six bytes, a secret would be found in text that has nothing to do with it. So these, and the values that
     * are made of them, count only as a whole value that names no resource, or as a word in a message.
     */
    struct strings wholes;

    struct map is_part;
    struct map is_whole;
    struct map new_names; /* By a part in lower case. See hidden_rename(). */
};

/* Takes every string of `value` for a secret: a whole if it is short or `as_wholes`, and else a part. */
void hidden_add(struct hidden *hidden, const cJSON *value, bool as_wholes);

/* A function gave `result` for `argument`. One that `respells`, as base64 does, passes a secret on unseen. */
void hidden_follow(struct hidden *hidden, const cJSON *argument, const cJSON *result, bool respells);

NEVER_NULL const char *hidden_mask(const struct hidden *hidden, const char *message, const char *mask);

/* Puts REDACTED in place of each secret in `value`, and returns whether there was one. */
bool hidden_remove(const struct hidden *hidden, cJSON *value);

/* The secrets that hidden_remove() would find. */
struct hidden hidden_in(const struct hidden *hidden, const cJSON *value);

/*
 * Keeps `ids`, which each stand between slashes, valid and distinct: a part that occurs there now reads "redacted1" or
 * the like, and a whole that is a segment there now stays.
 */
void hidden_rename(struct hidden *hidden, const char *ids);

/* Without the parts. NULL for NULL. */
const char *hidden_cut(const struct hidden *hidden, const char *text);
