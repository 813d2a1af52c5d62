/* The arithmetic of Multi-Instance GPUs and of sharing. Pure functions. */
#pragma once

#include "base/base.h"

/* The slices that a GPU has. */
struct mig_geometry {
    int compute_slices;
    int memory_slices;
};

/* The slices that one instance takes. */
struct mig_profile {
    int compute_slices;
    int memory_slices;
    bool one_per_gpu; /* It also takes the GPU's only media engines. */
};

/* How many instances of one profile fit on a GPU. */
int mig_instances(struct mig_geometry gpu, struct mig_profile profile);

/* The devices that a node advertises. Zero instances or clients mean that the feature is off. */
long long mig_devices(int gpus, int instances_per_gpu, int sharing_clients);
