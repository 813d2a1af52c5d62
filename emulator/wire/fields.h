/* Turns a struct into a JSON object and back, by a table of its members. */
#pragma once

#include "wire/json.h"

enum field_type {
    FIELD_TEXT,    /* const char *; NULL is left out */
    FIELD_INT,     /* int */
    FIELD_LONG,    /* long long */
    FIELD_DOUBLE,  /* double; NAN is left out */
    FIELD_BOOL,    /* bool */
    FIELD_STRINGS, /* struct strings */
    FIELD_ENUM,    /* an enum, by the name of its value; a value without a name is left out */
    FIELD_JSON,    /* cJSON *; NULL is left out */
};

/* A table ends in a row of zeros. */
struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const struct strings *names; /* Of an enum's values. An unknown name is read as 0. */
};

#define STRUCT_FIELD(owner, type, name, member)     \
    {                                               \
        name, FIELD_##type, offsetof(owner, member) \
    }

#define ENUM_FIELD(owner, member, names)                       \
    {                                                          \
#member, FIELD_ENUM, offsetof(owner, member), &(names) \
    }

/* The table's members, and then those of `more`, which may be NULL. */
NEVER_NULL const char *fields_print(const struct field *fields, const void *object, const cJSON *more);

/* The same as a value for a tree that will only be printed. */
NEVER_NULL cJSON *fields_printed(const struct field *fields, const void *object, const cJSON *more);

/* Sets every member of the table, pointing into `json`, and returns `object`. */
NEVER_NULL void *fields_read(const struct field *fields, const cJSON *json, void *object);
