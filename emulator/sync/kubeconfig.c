#include "sync/kubeconfig.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/text.h"
#include "wire/yaml_tree.h"

struct reader {
    const char *folder;
    const char **fault;
};

static enum result fail(struct reader reader, const char *cause)
{
    *reader.fault = cause;
    return FAILED;
}

/* The file that the member names, relative to the kubeconfig, if it names one. */
static enum result read_named_file(struct reader reader, const cJSON *section, const char *key, const char **text)
{
    const char *name = text_or(json_string(section, key), NULL);

    if (name == NULL)
        return OK;
    *text = file_read(*name == '/' ? name : text_printf("%s/%s", reader.folder, name), NULL);
    return *text != NULL ? OK : fail(reader, text_printf("cannot read its %s, %s: %s", key, name, strerror(errno)));
}

static enum result read_pem(struct reader reader, const cJSON *section, const char *key, const char **pem)
{
    const char *data = text_or(json_string(section, text_printf("%s-data", key)), NULL);

    if (data == NULL)
        return read_named_file(reader, section, key, pem);
    *pem = base64_decode(data, NULL);
    return *pem != NULL ? OK : fail(reader, text_printf("its %s-data is not base64", key));
}

static enum result read_user(struct reader reader, const cJSON *user, struct kubeconfig *config)
{
    if (json_has(user, "exec") || json_has(user, "auth-provider"))
        return fail(reader, "its user needs a credential plug-in; give one with a token or a client certificate");
    config->token = json_string(user, "token");
    TRY(read_named_file(reader, user, "tokenFile", &config->token));
    config->token = text_trim(config->token);
    TRY(read_pem(reader, user, "client-certificate", &config->certificate));
    return read_pem(reader, user, "client-key", &config->key);
}

/* Each list's items are {name, SINGULAR: {...}}. */
static const cJSON *named(const cJSON *root, const char *singular, const char *name)
{
    return json_get(json_find(json_get(root, text_printf("%ss", singular)), "name", name), singular);
}

enum result kubeconfig_read(const char *path, const char *context, struct kubeconfig *config, const char **fault)
{
    struct reader reader = {dirname(text_copy(path)), fault};
    size_t size;
    const char *text = file_read(path, &size);

    if (text == NULL)
        return fail(reader, strerror(errno));

    const cJSON *documents = yaml_parse_documents(text, size, fault);
    if (documents == NULL)
        return FAILED;

    const cJSON *root = json_first(documents);
    const char *name = text_or(context, json_string(root, "current-context"));
    const cJSON *chosen = named(root, "context", name);
    const cJSON *cluster = named(root, "cluster", json_string(chosen, "cluster"));
    if (chosen == NULL)
        return fail(reader,
                    text_blank(name) ? "it has no current context" : text_printf("it has no context '%s'", name));
    *config = (struct kubeconfig){json_string(cluster, "server"), json_bool(cluster, "insecure-skip-tls-verify")};
    if (!text_starts(config->server, "https://") && !text_starts(config->server, "http://"))
        return fail(reader, text_printf("the cluster of the context '%s' has no http or https server", name));
    if (json_has(chosen, "user") && named(root, "user", json_string(chosen, "user")) == NULL)
        return fail(reader, text_printf("it lacks the user of the context '%s'", name));
    TRY(read_pem(reader, cluster, "certificate-authority", &config->authority));
    return read_user(reader, named(root, "user", json_string(chosen, "user")), config);
}
