#include "fuzz/session.h"

const char session_case_files[] = "^(eks|ec2|iam|kms)";
