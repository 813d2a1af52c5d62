#include "wire/toml.h"

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "wire/toml_scan.h"

/* How a key came to be, which decides what may be added to it later. */
enum origin {
    IMPLIED, /* A table named on the way to a deeper [header]. It may still get its own. */
    HEADER,
    DOTTED,
    TABLE_ARRAY,
    VALUE, /* Closed for good, also if it is an array or an inline table. */
};

struct entry {
    enum origin origin;
    int depth;
    cJSON *value;
    struct map members;
    struct entry *latest; /* Of a TABLE_ARRAY: the table that deeper headers continue. */
};

static cJSON *parse_value(struct toml_scanner *scanner, int depth);

static struct entry *new_entry(enum origin origin, int depth, cJSON *value)
{
    struct entry *entry = NEW(struct entry);

    *entry = (struct entry){origin, depth, value};
    return entry;
}

static struct entry *add_member(struct toml_scanner *scanner, struct entry *table, const char *key, enum origin origin,
                                cJSON *value)
{
    if (table->depth >= JSON_MAX_DEPTH)
        return toml_fail(scanner, "too many levels");
    if (map_get(&table->members, key) != NULL)
        return toml_fail(scanner, text_printf("'%s' is defined twice", text_cut(key, 100)));

    struct entry *entry = new_entry(origin, table->depth + 1, json_add(table->value, key, value));
    map_put(&table->members, key, entry);
    return entry;
}

/* Steps into the table `key`, which is made if it is new. `by` is IMPLIED in a header, and else DOTTED. */
static struct entry *enter(struct toml_scanner *scanner, struct entry *table, const char *key, enum origin by)
{
    struct entry *entry = map_get(&table->members, key);

    if (entry == NULL)
        return add_member(scanner, table, key, by, json_new_object());
    if (by == DOTTED && entry->origin == IMPLIED)
        entry->origin = DOTTED;
    if (by == DOTTED ? entry->origin != DOTTED : entry->origin == VALUE)
        return toml_fail(scanner, text_printf("'%s' cannot be extended here", text_cut(key, 100)));
    return entry->origin == TABLE_ARRAY ? entry->latest : entry;
}

/* Reads a dotted key. Returns its last part, and moves `*table` to the table that holds it. */
static const char *parse_key(struct toml_scanner *scanner, struct entry **table, enum origin by)
{
    for (;;) {
        toml_skip_blanks(scanner);

        const char *key = toml_scan_key(scanner);
        toml_skip_blanks(scanner);
        if (key == NULL || !toml_take(scanner, "."))
            return key;
        *table = enter(scanner, *table, key, by);
        if (*table == NULL)
            return NULL;
    }
}

static struct entry *parse_pair(struct toml_scanner *scanner, struct entry *table)
{
    const char *key = parse_key(scanner, &table, DOTTED);

    if (key == NULL || !toml_take(scanner, "="))
        return toml_fail(scanner, "expected '=' after a key");
    toml_skip_blanks(scanner);

    cJSON *value = parse_value(scanner, table->depth + 1);
    return value != NULL ? add_member(scanner, table, key, VALUE, value) : NULL;
}

static void skip_blank_lines(struct toml_scanner *scanner)
{
    do
        toml_skip_blanks_and_comment(scanner);
    while (toml_take_line_end(scanner));
}

static cJSON *parse_array(struct toml_scanner *scanner, int depth)
{
    cJSON *array = json_new_array();

    for (skip_blank_lines(scanner); !toml_take(scanner, "]"); skip_blank_lines(scanner)) {
        if (json_append(array, parse_value(scanner, depth + 1)) == NULL)
            return NULL;
        skip_blank_lines(scanner);
        if (!toml_take(scanner, ",") && *scanner->at != ']')
            return toml_fail(scanner, "expected ',' or ']'");
    }
    return array;
}

static cJSON *parse_inline_table(struct toml_scanner *scanner, int depth)
{
    struct entry *table = new_entry(VALUE, depth, json_new_object());

    toml_skip_blanks(scanner);
    if (toml_take(scanner, "}"))
        return table->value;
    do {
        if (parse_pair(scanner, table) == NULL)
            return NULL;
        toml_skip_blanks(scanner);
    } while (toml_take(scanner, ","));
    return toml_take(scanner, "}") ? table->value : toml_fail(scanner, "expected ',' or '}'");
}

static cJSON *parse_value(struct toml_scanner *scanner, int depth)
{
    if (depth > JSON_MAX_DEPTH)
        return toml_fail(scanner, "too many levels");
    if (toml_take(scanner, "["))
        return parse_array(scanner, depth);
    return toml_take(scanner, "{") ? parse_inline_table(scanner, depth) : toml_scan_scalar(scanner);
}

static struct entry *open_table(struct toml_scanner *scanner, struct entry *parent, const char *key)
{
    struct entry *entry = map_get(&parent->members, key);

    if (entry == NULL || entry->origin != IMPLIED)
        return add_member(scanner, parent, key, HEADER, json_new_object());
    entry->origin = HEADER;
    return entry;
}

static struct entry *append_table(struct toml_scanner *scanner, struct entry *parent, const char *key)
{
    struct entry *array = map_get(&parent->members, key);

    if (array == NULL || array->origin != TABLE_ARRAY)
        array = add_member(scanner, parent, key, TABLE_ARRAY, json_new_array());
    if (array == NULL)
        return NULL;
    array->latest = new_entry(HEADER, array->depth + 1, json_append(array->value, json_new_object()));
    return array->latest;
}

/* Starts after the first bracket. */
static struct entry *parse_header(struct toml_scanner *scanner, struct entry *table)
{
    bool is_array = toml_take(scanner, "[");
    const char *key = parse_key(scanner, &table, IMPLIED);

    if (key == NULL || !toml_take(scanner, is_array ? "]]" : "]"))
        return toml_fail(scanner, "a table header that does not end");
    return is_array ? append_table(scanner, table, key) : open_table(scanner, table, key);
}

static cJSON *parse_document(struct toml_scanner *scanner)
{
    struct entry *root = new_entry(HEADER, 0, json_new_object());
    struct entry *table = root;

    toml_take(scanner, TEXT_BYTE_ORDER_MARK);
    for (skip_blank_lines(scanner); *scanner->at != '\0'; skip_blank_lines(scanner)) {
        if (toml_take(scanner, "["))
            table = parse_header(scanner, root);
        else
            parse_pair(scanner, table);
        if (table == NULL || scanner->fault != NULL)
            return NULL;
        toml_skip_blanks_and_comment(scanner);
        if (*scanner->at != '\0' && !toml_take_line_end(scanner))
            return toml_fail(scanner, "expected the end of the line");
    }
    return root->value;
}

cJSON *toml_parse(const char *text, size_t size, const char **fault)
{
    struct toml_scanner scanner = {text};
    int line = 1;

    if (!text_is_utf8(text, size)) {
        *fault = "the text is not UTF-8";
        return NULL;
    }

    cJSON *root = parse_document(&scanner);
    if (root != NULL)
        return root;
    for (; text < scanner.at; text++)
        line += *text == '\n';
    *fault = text_printf("%s, on line %d", scanner.fault, line);
    return NULL;
}
