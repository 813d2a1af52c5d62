/*
 * The one way to JSON: a strict layer over cJSON, whose nodes live in the current arena and are never freed one by one.
 *
 * A `path` is member names joined by dots ("properties.gpuProfile.driver"); a number steps into an array, and "" is the
 * value itself. A `key` is one literal member name, for maps whose keys may hold dots. Names are case-sensitive.
 * Readers take NULL and values of any type, and treat both `null` and a wrong type as absent. Writers do nothing to
 * what is not an object or array, and copy a value that already has a parent.
 */
#pragma once

#include <cJSON.h>

#include "base/buffer.h"
#include "base/list.h"
#include "wire/pairs.h"

enum {
    JSON_MAX_DEPTH = 64,
    JSON_MAX_VALUES = 500000,
};

/* Declares `item` and visits each member or element. The body may remove `item`, but no other. */
#define JSON_EACH(item, container)                                                                                   \
    for (cJSON * (item) = json_first(container), *item##_next; (item) != NULL && (item##_next = (item)->next, true); \
         (item) = item##_next)

/* Text (json_parse.c, json_print.c, json_build.c) */

/*
 * Parses untrusted text by RFC 8259, and also refuses duplicate keys, NULs, numbers that a double cannot hold and what
 * is past the limits above. A NUL must follow the text. On failure returns NULL and sets `*fault` to the cause and its
 * place.
 */
cJSON *json_parse(const char *text, size_t size, const char **fault);

/* Parses what drypool itself printed. NULL for NULL. */
cJSON *json_parse_own(const char *text);

/* How many bytes at the start of `text` are ASCII that needs no escape in a string. */
size_t json_plain_size(const char *text);

NEVER_NULL char *json_print(const cJSON *value);
NEVER_NULL char *json_print_pretty(const cJSON *value);

/* For printers of what is no tree. */
void json_write(struct buffer *out, const cJSON *value);
void json_write_string(struct buffer *out, const char *text);
void json_write_number(struct buffer *out, double number);

/* One object with the members of two that json_print() gave. `second` has some, and none of those of `first`. */
NEVER_NULL const char *json_join(const char *first, const char *second);

/*
 * Builds a value from a JSON-like format: json_build("{name: %s, kind: 'pool', zones: [%s]}", name, zone). Keys are
 * bare words, 'quoted' or %s. Values are literals or %s, %d, %lld, %f, %i (a boolean) and %p (a cJSON value). A NULL
 * argument leaves its member or element out.
 */
NEVER_NULL PRINTF(1) cJSON *json_build(const char *format, ...);

/* Reading */

cJSON *json_get(const cJSON *root, const char *path);
cJSON *json_member(const cJSON *object, const char *key);
cJSON *json_first(const cJSON *container);
int json_count(const cJSON *container);
bool json_has(const cJSON *root, const char *path);
const char *json_string(const cJSON *root, const char *path);
bool json_is(const cJSON *root, const char *path, const char *text);
bool json_bool(const cJSON *root, const char *path);
double json_number(const cJSON *root, const char *path, double fallback);

/* Also reads digits in a string, as proto3 and AWS Query send them. `fallback` unless whole and in range. */
int json_int(const cJSON *root, const char *path, int fallback);
long long json_long(const cJSON *root, const char *path, long long fallback);

/* A string as it is; any other value as JSON text. NULL if absent. */
const char *json_as_text(const cJSON *value);

/* The strings of an array, and the keys of an object. */
struct strings json_strings(const cJSON *root, const char *path);
struct strings json_keys(const cJSON *object);

/* An object's members, each value as json_as_text() gives it. */
struct pairs json_pairs(const cJSON *object);

/* The first element or member whose `path` is the string `text`. */
cJSON *json_find(const cJSON *container, const char *path, const char *text);

/* Making and changing. A NULL value removes the member; missing objects on the path are made. */

NEVER_NULL cJSON *json_new_object(void);
NEVER_NULL cJSON *json_new_array(void);
cJSON *json_new_string(const char *text);
NEVER_NULL cJSON *json_new_strings(struct strings list);
cJSON *json_copy(const cJSON *value);

/* These return the value as it now stands in the tree. */
cJSON *json_set(cJSON *root, const char *path, const cJSON *value);
cJSON *json_put(cJSON *object, const char *key, const cJSON *value);
cJSON *json_append(cJSON *array, const cJSON *value);

/* As json_put() for a key known to be new: it does not search, so it suits loops over users' maps. */
cJSON *json_add(cJSON *object, const char *key, const cJSON *value);

void json_set_string(cJSON *root, const char *path, const char *text);
void json_set_number(cJSON *root, const char *path, double number);
void json_set_int(cJSON *root, const char *path, long long number);
void json_set_bool(cJSON *root, const char *path, bool truth);
void json_remove(cJSON *root, const char *path);

/* Takes `item` out of `container`, or puts `value` in its place and under its key. */
void json_detach(cJSON *container, cJSON *item);
cJSON *json_replace(cJSON *container, cJSON *item, const cJSON *value);

/* The object or array at `path`, made empty if it is absent or of another type. */
cJSON *json_object_at(cJSON *root, const char *path);
cJSON *json_array_at(cJSON *root, const char *path);

/* Whole trees, in time linear in their size (json_tree.c) */

/* The order of members does not count; that of elements does. */
bool json_equal(const cJSON *a, const cJSON *b);

/* RFC 7386: objects merge, `null` removes, all else replaces. */
void json_merge(cJSON *target, const cJSON *patch);

/* Each member of `source` replaces its namesake whole. */
void json_assign(cJSON *target, const cJSON *source);

/* Adds what `target` lacks, at every depth. */
void json_fill(cJSON *target, const cJSON *defaults);

/* Removes members that are `null`, at every depth. */
void json_drop_nulls(cJSON *value);

/* Replaces each {name} that `variables` has; other braces stay. json_expand() does so in a copy of a tree. */
char *json_expand_text(const char *text, const cJSON *variables);
cJSON *json_expand(const cJSON *value, const cJSON *variables);

/* For builders of trees: adds `item`, which has no parent, as the last. `key` is not copied, and NULL in an array. */
cJSON *json_link(cJSON *container, const char *key, cJSON *item);
