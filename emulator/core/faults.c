#include "core/faults.h"

struct faults *faults_new(void)
{
    return NULL;
}

void faults_free(UNUSED struct faults *faults)
{
}

void faults_judge(UNUSED struct call *call)
{
}

void faults_after_commit(UNUSED struct call *call)
{
}

void faults_shape_operation(UNUSED struct call *call, UNUSED struct operation *operation)
{
}

int faults_page_size(UNUSED struct call *call, int size)
{
    return size;
}
