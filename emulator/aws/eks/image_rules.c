#include <ctype.h>
#include <string.h>

#include "aws/eks/nodegroup.h"
#include "base/regex.h"
#include "pools/kubernetes.h"
#include "wire/fixture.h"

bool group_is_custom(const struct group *group)
{
    return !text_blank(json_string(group->launch, "ImageId"));
}

static enum result check_skew(struct call *call, const char *version, const char *cluster_version)
{
    int newest = kubernetes_minor(cluster_version);
    struct strings supported = {0};

    for (int minor = newest; minor >= newest - eks_limit("version_skew"); minor--)
        strings_add(&supported, text_printf("1.%d", minor));
    if (text_equal(version, cluster_version) || strings_has(supported, version))
        return OK;
    return violate(call, "eks.nodegroup.version-skew", cluster_version, strings_join(supported, ", "));
}

static enum result check_ami_type(struct call *call, const char *name, const char *version)
{
    const cJSON *type = ami_type_find(name);

    if (type == NULL && !text_equal(name, "CUSTOM")) {
        const char *nearest = strings_nearest(ami_type_names(), text_cut(name, 100));

        /* AWS adds types every year, so only what cannot be one is refused. */
        if (!regex_matches(name, "^[A-Z][A-Z0-9_]*_(?:x86_64|ARM_64)[A-Z0-9_]*$"))
            return violate(call, "eks.ami-type.invalid", name, nearest);
        warn(call, "eks.ami-type.unknown", name, nearest);
    }
    if (ami_type_covers(type, version))
        return OK;
    if (json_has(type, "last_minor"))
        return violate(call, "eks.ami-type.retired", name, text_int(json_int(type, "last_minor", 0)));
    warn(call, "eks.ami-type.too-new", name, text_int(json_int(type, "first_minor", 0)));
    return OK;
}

/* The letters of the region's zones that offer the machine; NULL if that is unknown. */
static const char *zone_letters(const struct call *call, const struct machine *machine)
{
    const cJSON *zones = json_get(catalog_facts(machine), "zones");

    if (zones == NULL || fixture("catalog/eks/zone_ids/%s", call->region) == NULL)
        return NULL;
    return text_or(json_as_text(json_member(zones, call->region)), "");
}

bool zone_offers(const struct call *call, const struct machine *machine, const char *zone)
{
    const char *letters = zone_letters(call, machine);
    const char *letter = text_after(zone, call->region);

    /* The catalog has no Local Zones, whose names go on after the letter's place. */
    return letters == NULL || text_length(letter) != 1 || strchr(letters, *letter) != NULL;
}

/* Whether a type that the catalog lacks has the form of one, and is of its series' newest generation or a later one. */
static bool may_be_new(const struct call *call, const char *name)
{
    const char *series = regex_capture(name, "^([a-z]+)\\d[-a-z0-9]*\\.(?:medium|\\d*x?large|metal(?:-\\d+xl)?)$");
    const char *family = text_printf("%s.", text_head(name, '.'));
    struct strings known = series != NULL ? catalog_machine_names(call) : (struct strings){0};
    bool has_series = false;

    STRINGS_EACH (other, known) {
        const char *generation = text_after(other, series);

        if (generation == NULL || !isdigit((unsigned char)*generation))
            continue;
        if (text_starts(other, family) || *generation > name[strlen(series)])
            return false;
        has_series = true;
    }
    return has_series;
}

enum result group_check_instance_types(struct call *call, const struct group *group)
{
    const char *ami_type = json_string(group->document, "amiType");
    const char *arch = json_string(ami_type_find(ami_type), "arch");
    struct strings unknown = {0};
    struct strings unfit = {0};

    if (json_has(group->document, "nodegroupName") && group->types.count > (size_t)eks_limit("instance_types"))
        return reject(call, "eks.nodegroup.too-many-types", text_int(eks_limit("instance_types")));
    STRINGS_EACH (name, group->types) {
        const struct machine *machine = catalog_machine(call, name);

        if (machine == NULL && may_be_new(call, name))
            warn(call, "eks.instance-type.newer-than-catalog", name);
        else if (machine == NULL || !text_equal(machine->name, name) || text_equal(zone_letters(call, machine), ""))
            strings_add(&unknown, name);
        if (machine != NULL && machine->arch != NULL && arch != NULL && !text_equal(image_arch(machine->arch), arch))
            strings_add(&unfit, name);
    }
    if (unknown.count > 0)
        TRY(violate(call, "eks.instance-type.unknown", strings_join(unknown, ", ")));
    return unfit.count > 0 ? violate(call, "eks.instance-type.architecture", strings_join(unfit, ", "), ami_type) : OK;
}

bool release_fits(const char *release, const char *ami_type, const char *version)
{
    const char *shape = json_string(ami_type_system(ami_type_find(ami_type)), "release_shape");

    /* Where a release names its Kubernetes version, the shape captures it. */
    return shape == NULL ||
           (regex_matches(release, shape) && text_equal(text_or(regex_capture(release, shape), version), version));
}

enum result group_choose_image(struct call *call, struct group *group)
{
    cJSON *document = group->document;
    const char *ami_type = json_string(document, "amiType");
    const char *version = json_string(document, "version");
    const char *release = json_string(document, "releaseVersion");

    TRY(check_skew(call, version, json_string(group->cluster, "version")));
    TRY(check_ami_type(call, ami_type, version));
    TRY(group_check_instance_types(call, group));
    if (group_is_custom(group)) {
        release = json_string(group->launch, "ImageId");
        group->image = image_find(call, release);
    } else {
        if (release != NULL && !release_fits(release, ami_type, version))
            TRY(violate(call, "eks.release.invalid", release, version));
        group->image = image_of_type(call, ami_type, version);
        release = text_or(release, ami_type_release(ami_type_find(ami_type), version));
    }
    json_set_string(document, "releaseVersion", release);
    return OK;
}
