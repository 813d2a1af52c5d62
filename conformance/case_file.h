/* Files of cases: exchanges with a cloud API and what it is known to answer. docs/cases.md has the format. */
#pragma once

#include "wire/json.h"

/* The names of the built-in files: "aks", "eks-rules", ... */
struct strings case_file_names(void);

/*
 * Reads a built-in file by its name, or any by its path, with what it includes merged in. NULL if it is not valid, and
 * `*fault` then names the file, the place and the cause.
 */
cJSON *case_file_load(const char *name_or_path, const char **fault);

/* The names of the set-ups that a case asks for. */
struct strings case_setups(const cJSON *test_case);
