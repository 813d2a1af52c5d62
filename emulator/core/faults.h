/* Injected faults: the places at which they touch a request. */
#pragma once

#include "core/operations.h"

struct faults *faults_new(void);
void faults_free(struct faults *faults);

/*
 * After the handler and before the commit, when the call's intent and resource are known. A fault may set
 * call->problem or response.drop, which take the handler's writes back, or change the reply or
 * response.delay.
 */
void faults_judge(struct call *call);

/* After the commit, for lost answers and changes behind the client's back. It may write, in a new
 * transaction. */
void faults_after_commit(struct call *call);

/* Before an operation is first stored: it may be made to fail, to last some polls, or never to end. */
void faults_shape_operation(struct call *call, struct operation *operation);

/* The size of the page that a list answers, given the size that the API would use. */
int faults_page_size(struct call *call, int size);
