#include "kube/table.h"

#include "kube/members.h"

#define NONE "<none>"
#define YEAR (365 * DAY)

static const struct {
    const char *name;
    int priority; /* 1 shows only with -o wide. */
} node_columns[] = {
    {"Status", 0},   {"Roles", 0},          {"Age", 0},
    {"Version", 0},  {"Internal-IP", 1},    {"External-IP", 1},
    {"OS-Image", 1}, {"Kernel-Version", 1}, {"Container-Runtime", 1},
};

const char *table_age(long long span)
{
    static const struct {
        long long below;
        long long unit;
        const char *symbol;
        long long rest_unit;
        const char *rest_symbol;
    } forms[] = {
        {2 * MINUTE, SECOND, "s"},
        {10 * MINUTE, MINUTE, "m", SECOND, "s"},
        {3 * HOUR, MINUTE, "m"},
        {8 * HOUR, HOUR, "h", MINUTE, "m"},
        {2 * DAY, HOUR, "h"},
        {8 * DAY, DAY, "d", HOUR, "h"},
        {2 * YEAR, DAY, "d"},
        {8 * YEAR, YEAR, "y", DAY, "d"},
        {0, YEAR, "y"},
    };
    size_t i = 0;

    span = most(span, 0);
    while (forms[i].below != 0 && span >= forms[i].below)
        i++;

    const char *whole = text_printf("%lld%s", span / forms[i].unit, forms[i].symbol);
    long long rest = forms[i].rest_unit != 0 ? span % forms[i].unit / forms[i].rest_unit : 0;
    return rest > 0 ? text_printf("%s%lld%s", whole, rest, forms[i].rest_symbol) : whole;
}

static const char *age_of(const cJSON *object, long long now)
{
    long long made;

    return moment_parse(json_string(object, "metadata.creationTimestamp"), &made) ? table_age(now - made) : "<unknown>";
}

const char *table_node_status(const cJSON *node)
{
    const char *status = node_is_ready(node) ? "Ready" : "NotReady";

    return json_bool(node, "spec.unschedulable") ? text_printf("%s,SchedulingDisabled", status) : status;
}

static const char *roles_of(const cJSON *node)
{
    struct strings roles = {0};

    JSON_EACH (label, json_get(node, "metadata.labels")) {
        const char *role = text_equal(label->string, "kubernetes.io/role")
                               ? cJSON_GetStringValue(label)
                               : text_after(label->string, "node-role.kubernetes.io/");

        strings_add(&roles, text_or(role, NULL));
    }
    strings_sort(&roles);
    return text_or(strings_join(roles, ","), NONE);
}

static const char *info_of(const cJSON *node, const char *member)
{
    return text_or(json_string(json_get(node, "status.nodeInfo"), member), "<unknown>");
}

static void add_column(cJSON *columns, const char *name, int priority)
{
    json_append(columns,
                json_build("{name: %s, type: 'string', format: '', description: '', priority: %d}", name, priority));
}

cJSON *table_columns(const struct kind *kind)
{
    cJSON *columns = json_build("[{name: 'Name', type: 'string', format: 'name', description: '', priority: 0}]");

    if (kind_is(kind, "nodes")) {
        for (size_t i = 0; i < COUNT(node_columns); i++)
            add_column(columns, node_columns[i].name, node_columns[i].priority);
        return columns;
    }
    JSON_EACH (column, json_get(kind->facts, "columns"))
        add_column(columns, column->string, 0);
    add_column(columns, "Age", 0);
    return columns;
}

static cJSON *cells_of(const struct kind *kind, const cJSON *object, long long now)
{
    const char *name = object_name(object);

    if (kind_is(kind, "nodes")) {
        return json_build("[%s, %s, %s, %s, %s, %s, %s, %s, %s, %s]", name, table_node_status(object), roles_of(object),
                          age_of(object, now), info_of(object, "kubeletVersion"),
                          text_or(node_address(object, "InternalIP"), NONE),
                          text_or(node_address(object, "ExternalIP"), NONE), info_of(object, "osImage"),
                          info_of(object, "kernelVersion"), info_of(object, "containerRuntimeVersion"));
    }

    cJSON *cells = json_build("[%s]", name);
    JSON_EACH (column, json_get(kind->facts, "columns"))
        json_append(cells, json_new_string(text_or(json_as_text(json_get(object, column->valuestring)), NONE)));
    json_append(cells, json_new_string(age_of(object, now)));
    return cells;
}

static cJSON *metadata_only(const cJSON *object)
{
    return json_build("{kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata: %p}",
                      json_get(object, "metadata"));
}

cJSON *table_row(const struct query *query, const cJSON *object, struct call *call)
{
    cJSON *row = json_build("{cells: %p}", cells_of(query->kind, object, kind_now(query->kind, call)));

    if (text_equal(query->include, "Object"))
        json_add(row, "object", object);
    else if (!text_equal(query->include, "None"))
        json_add(row, "object", metadata_only(object));
    return row;
}

const cJSON *table_or_object(const struct query *query, const cJSON *object, struct call *call)
{
    if (!query->table)
        return query->metadata_only ? metadata_only(object) : object;
    return json_build(
        "{kind: 'Table', apiVersion: 'meta.k8s.io/v1', metadata: {resourceVersion: %s}, columnDefinitions: %p, rows: [%p]}",
        json_string(object, "metadata.resourceVersion"), table_columns(query->kind), table_row(query, object, call));
}
