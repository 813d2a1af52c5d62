/* JSON Patch, RFC 6902. */
#include <string.h>

#include "base/text.h"
#include "kube/patch.h"
#include "wire/http.h"

enum {
    MOST_OPERATIONS = 1000,
};

struct patcher {
    cJSON *root;
    size_t carried; /* Bytes copied and moved: a few operations could otherwise double the tree each time. */
    const char *fault;
};

/* Where a pointer leads. `item` is NULL if the parent has nothing there. */
struct place {
    cJSON *parent;
    const char *name;
    cJSON *item;
};

static enum result fail(struct patcher *patcher, const char *cause)
{
    patcher->fault = cause;
    return FAILED;
}

static int index_of(const char *name)
{
    long long index = -1;

    return text_to_int(name, &index) && index >= 0 && index < JSON_MAX_VALUES ? (int)index : -1;
}

static enum result locate(struct patcher *patcher, const char *pointer, struct place *place)
{
    struct strings steps = strings_split(pointer, '/');

    if (!text_starts(pointer, "/") || steps.count > JSON_MAX_DEPTH)
        return fail(patcher, "the path must point at a member");
    *place = (struct place){.item = patcher->root};
    for (size_t i = 1; i < steps.count; i++) {
        place->parent = place->item;
        place->name = text_replace(text_replace(steps.items[i], "~1", "/"), "~0", "~");
        if (cJSON_IsObject(place->parent))
            place->item = cJSON_GetObjectItemCaseSensitive(place->parent, place->name);
        else if (cJSON_IsArray(place->parent))
            place->item = cJSON_GetArrayItem(place->parent, index_of(place->name));
        else
            return fail(patcher, text_printf("nothing is at the parent of %s", text_cut(pointer, 200)));
    }
    return OK;
}

static enum result locate_item(struct patcher *patcher, const char *pointer, struct place *place)
{
    TRY(locate(patcher, pointer, place));
    return place->item != NULL ? OK : fail(patcher, text_printf("nothing is at %s", text_cut(pointer, 200)));
}

static enum result add(struct patcher *patcher, const char *pointer, const cJSON *value)
{
    struct place place;

    TRY(locate(patcher, pointer, &place));
    if (cJSON_IsObject(place.parent)) {
        json_put(place.parent, place.name, value);
    } else if (place.item != NULL) {
        /* What follows goes to the end again: cJSON's own insertion is broken in some releases. */
        const cJSON *added = json_append(place.parent, value);

        for (cJSON *item = place.item, *next; item != added; item = next) {
            next = item->next;
            json_detach(place.parent, item);
            json_append(place.parent, item);
        }
    } else if (text_equal(place.name, "-") || index_of(place.name) == json_count(place.parent)) {
        json_append(place.parent, value);
    } else {
        return fail(patcher, text_printf("%s is outside the list", text_cut(pointer, 200)));
    }
    return OK;
}

static enum result carry(struct patcher *patcher, const cJSON *operation, bool moves)
{
    struct place from;

    TRY(locate_item(patcher, json_string(operation, "from"), &from));

    const char *text = json_print(from.item);
    patcher->carried += strlen(text);
    if (patcher->carried > HTTP_MAX_BODY)
        return fail(patcher, "the patch copies too much");

    /* Parsing it again bounds its depth. */
    const cJSON *value = json_parse(text, strlen(text), &patcher->fault);
    if (value == NULL)
        return FAILED;
    if (moves)
        json_detach(from.parent, from.item);
    return add(patcher, json_string(operation, "path"), value);
}

static enum result operate(struct patcher *patcher, const cJSON *operation)
{
    const char *verb = json_string(operation, "op");
    const char *path = json_string(operation, "path");
    struct place place;

    if (text_among(verb, "copy|move"))
        return carry(patcher, operation, text_equal(verb, "move"));
    if (!text_among(verb, "add|remove|replace|test"))
        return fail(patcher, "op must be add, remove, replace, move, copy or test");

    const cJSON *value = cJSON_GetObjectItemCaseSensitive(operation, "value");
    if (value == NULL && !text_equal(verb, "remove"))
        return fail(patcher, "the value is missing");
    if (text_equal(verb, "add"))
        return add(patcher, path, value);
    if (text_equal(verb, "test")) {
        TRY(locate(patcher, path, &place));
        return json_equal(json_get(place.item, ""), json_get(value, "")) ? OK : fail(patcher, "the test failed");
    }

    /* Kubernetes lets `replace` make a member that is missing, and Terraform's provider relies on it. */
    TRY(locate(patcher, path, &place));
    if (text_equal(verb, "replace") && cJSON_IsObject(place.parent))
        return add(patcher, path, value);
    TRY(locate_item(patcher, path, &place));
    json_replace(place.parent, place.item, text_equal(verb, "replace") ? value : NULL);
    return OK;
}

enum result patch_by_operations(cJSON *target, const cJSON *operations, const char **fault)
{
    struct patcher patcher = {target};
    int number = 0;

    if (!cJSON_IsArray(operations) || json_count(operations) > MOST_OPERATIONS) {
        *fault = text_printf("a JSON patch is a list of at most %d operations", MOST_OPERATIONS);
        return FAILED;
    }
    JSON_EACH (operation, operations) {
        if (operate(&patcher, operation) != OK) {
            *fault = text_printf("operation %d: %s", number, patcher.fault);
            return FAILED;
        }
        number++;
    }
    return OK;
}
