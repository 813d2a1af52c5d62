/* The members of Kubernetes objects that many read. */
#pragma once

#include "wire/json.h"

/* Of the five characters that the server adds to a generateName. */
#define NAME_SUFFIX_ALPHABET "bcdfghjklmnpqrstvwxz2456789"

/* "" if it has none. */
NEVER_NULL const char *object_name(const cJSON *object);

/* NULL if it has none of that key or type. */
const char *object_label(const cJSON *object, const char *key);
const char *object_annotation(const cJSON *object, const char *key);
const char *node_address(const cJSON *node, const char *type);

bool node_is_ready(const cJSON *node);

/* "key:effect", which no other taint of the node has; and "key=value:effect". */
const char *taint_identity(const cJSON *taint);
const char *taint_text(const cJSON *taint);
