#include "kube/software.h"

#include "gpu/offer.h"
#include "kube/members.h"
#include "kube/nvidia/install.h"
#include "pools/cluster.h"
#include "wire/fixture.h"

static const struct strings part_names =
    STRINGS_OF([PART_PLUGIN] = "plugin", [PART_DRIVER] = "driver", [PART_DISCOVERY] = "discovery",
               [PART_OPERATOR] = "operator", [PART_DRA_GPUS] = "dra-gpus", [PART_DRA_DOMAINS] = "dra-domains",
               [PART_NODE_FEATURES] = "node-features", [PART_NOTICES] = "notices");

void software_add(struct software *software, struct workload workload)
{
    software->items = arena_grow(software->items, software->count, sizeof(workload));
    software->items[software->count++] = workload;
}

void software_note_source(struct software *software, const cJSON *source)
{
    if (source != NULL)
        software->hash = random_hash(text_printf("%llx%s", (unsigned long long)software->hash, json_print(source)));
}

const char *software_variable(const cJSON *container, const char *name)
{
    return text_or(json_string(json_find(json_get(container, "env"), "name", name), "value"), NULL);
}

/* The program that a container runs. Arguments count only where a shell or the image's entry point takes them. */
static const char *command_of(const cJSON *container)
{
    struct strings command = json_strings(container, "command");
    bool has_program = command.count > 0 && !text_ends(command.items[0], "sh");

    return has_program
               ? command.items[0]
               : text_printf("%s %s", strings_join(command, " "), strings_join(json_strings(container, "args"), " "));
}

static const cJSON *known_row(const char *resource, const cJSON *container)
{
    const char *image = json_string(container, "image");

    JSON_EACH (row, image != NULL ? fixture("kubernetes/devices/workloads") : NULL) {
        if (json_is(row, "kind", resource) && text_matches(image, json_string(row, "image")) &&
            (!json_has(row, "command") || text_contains(command_of(container), json_string(row, "command"))) &&
            (!json_has(row, "switch") || text_equal(software_variable(container, json_string(row, "switch")), "true")))
            return row;
    }
    return NULL;
}

static void add_container(struct software *software, struct origin origin, const char *resource, bool only_prepares)
{
    const cJSON *row = known_row(resource, origin.container);
    bool is_daemon_set = text_equal(resource, "daemonsets.apps");

    JSON_EACH (part, json_get(row, "parts")) {
        /* An operator runs anywhere, and puts its parts on every node that needs them. */
        struct workload workload = {
            .part = (enum part)strings_index(part_names, part->valuestring, PART_NONE),
            .title = text_printf("the %s %s/%s", is_daemon_set ? "DaemonSet" : "Deployment", origin.namespace,
                                 object_name(origin.object)),
            .uid = json_string(origin.object, "metadata.uid"),
            .resources = json_strings(row, "resources"),
            .pod = is_daemon_set ? json_get(origin.object, "spec.template.spec") : NULL,
        };

        if (only_prepares && workload.part != PART_DRIVER)
            continue;
        software_note_source(software, json_get(origin.object, "spec.template.spec"));
        if (strings_has(workload.resources, NVIDIA_GPU))
            nvidia_install(software, workload, origin);
        else
            software_add(software, workload);
    }
}

const struct software *software_installed(struct call *call, const char *cluster_id)
{
    static const char *const resources[] = {"daemonsets.apps", "deployments.apps"};
    struct software *software = NEW(struct software);

    cluster_id = text_or(cluster_id, "");
    for (size_t i = 0; i < COUNT(resources); i++) {
        JSON_EACH (stored, document_list(call, CLUSTER_OBJECT_KIND, text_printf("%s/%s/", cluster_id, resources[i]))) {
            const cJSON *object = json_get(stored, "object");
            const char *namespace = text_or(json_string(object, "metadata.namespace"), "");

            JSON_EACH (container, json_get(object, "spec.template.spec.containers"))
                add_container(software, (struct origin){call, cluster_id, namespace, object, container}, resources[i],
                              false);
            JSON_EACH (container, json_get(object, "spec.template.spec.initContainers"))
                add_container(software, (struct origin){call, cluster_id, namespace, object, container}, resources[i],
                              true);
        }
    }
    return software;
}

const struct software *software_with_scenario(const struct software *installed, const cJSON *conditions)
{
    struct software *software = NEW(struct software);
    struct workload stand_in = {PART_PLUGIN, "the scenario's device plugin", .stands_in = true};

    software->hash = installed->hash;
    WORKLOADS_EACH (workload, installed)
        software_add(software, *workload);
    nvidia_install_scenario(software, conditions, &stand_in);
    if (json_bool(conditions, "device_plugins"))
        software_add(software, stand_in);
    if (software->count > installed->count)
        software_note_source(software, conditions);
    return software;
}

bool workload_is(const struct workload *workload, enum part part, const char *resource)
{
    return workload->part == part && (workload->stands_in || strings_has(workload->resources, resource));
}

const struct workload *software_find(const struct software *software, enum part part, const char *resource,
                                     struct placement node)
{
    WORKLOADS_EACH (workload, software) {
        if (!workload_is(workload, part, resource) || workload->off != NULL)
            continue;

        const char *wanted = json_as_text(json_member(node.labels, workload->switch_label));
        if (text_equal(text_or(wanted, "true"), "true") &&
            (workload->pod == NULL || placement_admits(node, workload->pod)))
            return workload;
    }
    return NULL;
}
