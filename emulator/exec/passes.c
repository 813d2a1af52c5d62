#include "exec/passes.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/cidr.h"
#include "base/log.h"
#include "base/regex.h"
#include "base/text.h"
#include "pools/cluster.h"
#include "wire/fixture.h"

bool endpoint_parse(const char *text, int default_port, struct endpoint *endpoint)
{
    const char *port_text = regex_capture(text, "^(?:\\[.*\\]|[^:]*):([^:]*)$");
    const char *host = text_lower(port_text != NULL ? text_slice(text, strlen(text) - strlen(port_text) - 1) : text);
    const char *name = regex_capture(host, "^(\\w(?:[-.\\w]{0,251}\\w)?)\\.?$");
    long long port = default_port;
    struct in6_addr address;

    if (port_text != NULL && (!text_to_int(port_text, &port) || port < 1 || port > UINT16_MAX))
        return false;
    *endpoint = (struct endpoint){text_or(name, text_or(regex_capture(host, "^\\[(.*)\\]$"), host)), (int)port};
    return name != NULL || inet_pton(AF_INET6, text_or(endpoint->host, ""), &address) == 1;
}

const char *endpoint_text(struct endpoint endpoint)
{
    return text_printf(text_contains(endpoint.host, ":") ? "[%s]:%d" : "%s:%d", endpoint.host, endpoint.port);
}

bool passes_bar(const struct passes *passes, const char *host)
{
    STRINGS_EACH (domain, passes->cloud_domains) {
        if (text_under_domain(host, domain))
            return true;
    }
    JSON_EACH (barred, fixture("hosts/barred")) {
        if (text_under_domain(host, barred->valuestring))
            return true;
    }
    return cidr_contains(CLUSTER_ADDRESS_RANGE, host);
}

enum result passes_add(struct passes *passes, const char *text)
{
    const char *path = text_or(text_after(text, "unix://"), text);
    char resolved[PATH_MAX];
    struct endpoint endpoint;

    if (regex_matches(path, "^\\.{0,2}/")) {
        if (realpath(path, resolved) == NULL)
            return log_failure("--pass %s: %s", text, strerror(errno));
        strings_add(&passes->paths, text_copy(resolved));
        return OK;
    }
    if (!endpoint_parse(text, 0, &endpoint))
        return log_failure("--pass takes HOST, HOST:PORT or a path that starts with / or ./, not '%s'", text);
    if (passes_bar(passes, endpoint.host))
        return log_failure("--pass %s: this host acts on real accounts, and is never passed", text);
    passes->hosts = arena_grow(passes->hosts, passes->count, sizeof(endpoint));
    passes->hosts[passes->count++] = endpoint;
    return OK;
}

bool passes_cover(const struct passes *passes, struct endpoint endpoint)
{
    for (const struct endpoint *pass = passes->hosts; pass != NULL && pass < passes->hosts + passes->count; pass++) {
        if (text_equal(pass->host, endpoint.host) && (pass->port == 0 || pass->port == endpoint.port))
            return true;
    }
    JSON_EACH (download, fixture("hosts/downloads")) {
        const char *host = download->valuestring;

        if (endpoint.port == HTTPS_PORT && (*host == '.' ? text_ends : text_equal)(endpoint.host, host))
            return true;
    }
    return false;
}

const char *passes_advice(const struct passes *passes, const char *authority)
{
    struct endpoint endpoint;

    if (!endpoint_parse(authority, 0, &endpoint) || passes_bar(passes, endpoint.host))
        return "";
    return text_printf("; to allow it: --pass %s", authority);
}
