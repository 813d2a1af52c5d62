#include "fuzz/session.h"

const char session_case_files[] = "^(gke|google|compute)";
