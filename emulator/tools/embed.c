/*
 * Build tool: turns files into one sorted table in C, which base/embedded.c searches.
 *
 * A JSON file under fixtures/ is split, so that the program parses only what it uses. Each top-level member becomes the
 * entry FILE/MEMBER, and each row of "tables" the entry FILE/TABLE/KEY, where FILE is the path below fixtures/ without
 * ".json". Any other file is one entry under its own path.
 */
#include <cJSON.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    char *path;
    char *content;
    size_t size;
};

static struct entry *entries;
static size_t entry_count;

static void *checked(void *allocation)
{
    if (allocation == NULL)
        errx(1, "out of memory");
    return allocation;
}

static char *join(const char *parent, const char *name)
{
    char *path;

    if (asprintf(&path, "%s/%s", parent, name) < 0)
        errx(1, "out of memory");
    return path;
}

static void add(struct entry entry)
{
    entries = checked(realloc(entries, (entry_count + 1) * sizeof(*entries)));
    entries[entry_count++] = entry;
}

static void add_value(const char *parent, const cJSON *value)
{
    char *text = checked(cJSON_PrintUnformatted(value));

    add((struct entry){join(parent, value->string), text, strlen(text)});
}

static void add_tables(const char *file, const cJSON *tables)
{
    for (const cJSON *table = tables->child; table != NULL; table = table->next) {
        char *parent = join(file, table->string);

        if (!cJSON_IsObject(table))
            errx(1, "%s: a table must be an object", parent);
        for (const cJSON *row = table->child; row != NULL; row = row->next)
            add_value(parent, row);
        free(parent);
    }
}

static void add_fixture(const char *path, const char *content)
{
    const char *stop = NULL;
    cJSON *root = cJSON_ParseWithOpts(content, &stop, true);
    const char *name = path + strlen("fixtures/");
    char *file = checked(strndup(name, strlen(name) - strlen(".json")));

    if (!cJSON_IsObject(root))
        errx(1, "%s: not a JSON object, near: %.40s", path, stop);
    for (const cJSON *member = root->child; member != NULL; member = member->next) {
        if (strcmp(member->string, "tables") == 0)
            add_tables(file, member);
        else
            add_value(file, member);
    }
    free(file);
    cJSON_Delete(root);
}

static void add_file(const char *path)
{
    FILE *stream = fopen(path, "r");
    char *content = NULL;
    size_t capacity = 0;
    const char *extension = strrchr(path, '.');

    /* The files are text, so reading up to a NUL reads all. */
    ssize_t size = stream != NULL ? getdelim(&content, &capacity, '\0', stream) : -1;
    if (size < 0)
        errx(1, "%s: unreadable or empty", path);
    fclose(stream);

    if (strstr(path, "fixtures/") == path && extension != NULL && strcmp(extension, ".json") == 0) {
        add_fixture(path, content);
        free(content);
    } else {
        add((struct entry){checked(strdup(path)), content, (size_t)size});
    }
}

static int compare_entries(const void *left, const void *right)
{
    const char *a = ((const struct entry *)left)->path;
    const char *b = ((const struct entry *)right)->path;
    int order = strcasecmp(a, b);

    return order != 0 ? order : strcmp(a, b);
}

static void write_literal(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at == '"' || *at == '\\' || *at == '?')
            fprintf(out, "\\%c", *at);
        else if (*at < ' ' || *at > '~')
            fprintf(out, "\\%03o", *at);
        else
            fputc(*at, out);
    }
    fputs("\\0\"\n", out);
}

/* Offsets, not pointers: the table then needs no relocation at start-up. */
static void write_table(FILE *out)
{
    size_t offset = 0;

    fputs("#include \"base/embedded.h\"\nconst char embedded_bytes[] =\n", out);
    for (size_t i = 0; i < entry_count; i++) {
        write_literal(out, entries[i].path);
        write_literal(out, entries[i].content);
    }
    fputs(";\nconst struct embedded_entry embedded_entries[] = {\n", out);
    for (size_t i = 0; i < entry_count; i++) {
        size_t content = offset + strlen(entries[i].path) + 1;

        if (i > 0 && compare_entries(&entries[i - 1], &entries[i]) == 0)
            errx(1, "%s is defined twice", entries[i].path);
        fprintf(out, "{%zu, %zu},\n", offset, content);
        offset = content + entries[i].size + 1;
    }
    fprintf(out, "};\nconst size_t embedded_count = %zu;\n", entry_count);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: embed OUTPUT.c FILE...");
    for (int i = 2; i < argc; i++)
        add_file(argv[i]);
    if (entries == NULL)
        errx(1, "nothing to embed");
    qsort(entries, entry_count, sizeof(*entries), compare_entries);

    FILE *out = fopen(argv[1], "w");
    if (out == NULL)
        err(1, "%s", argv[1]);
    write_table(out);
    if (fclose(out) != 0)
        err(1, "%s", argv[1]);
    return 0;
}
