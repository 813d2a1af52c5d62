/* Kubernetes' protobuf encoding, in which typed Go clients send built-in kinds. They all read JSON answers. */
#pragma once

#include "wire/json.h"

/* The object as its JSON would be, without the fields that the schema lacks. NULL with `*fault` set on failure. */
cJSON *protobuf_decode(const char *bytes, size_t size, const char **fault);
