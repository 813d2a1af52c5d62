#include "gpu/mig.h"

int mig_instances(struct mig_geometry gpu, struct mig_profile profile)
{
    if (profile.compute_slices <= 0 || profile.memory_slices <= 0)
        return 0;

    long long fitting = least(gpu.compute_slices / profile.compute_slices, gpu.memory_slices / profile.memory_slices);
    return (int)(profile.one_per_gpu ? least(fitting, 1) : fitting);
}

long long mig_devices(int gpus, int instances_per_gpu, int sharing_clients)
{
    long long devices;

    /* The factors can be absurd once a user has switched their rules off. */
    if (__builtin_mul_overflow(most(gpus, 0) * most(instances_per_gpu, 1), most(sharing_clients, 1), &devices))
        return 0;
    return devices;
}
