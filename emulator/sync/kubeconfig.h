/* What a kubeconfig says about one API server. No credential plug-in is ever run. */
#pragma once

#include "wire/json.h"

/* All but `server` may be NULL. Certificates and the key are PEM. */
struct kubeconfig {
    const char *server;
    bool insecure;
    const char *authority;
    const char *token;
    const char *certificate;
    const char *key;
};

/* A NULL context means the current one. On failure `*fault` names the cause. */
MUST_CHECK enum result kubeconfig_read(const char *path, const char *context, struct kubeconfig *config,
                                       const char **fault);
