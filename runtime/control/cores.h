#pragma once

/* How many cores this thread can keep busy, by its affinity and its cgroups' quotas. */
unsigned usable_cores(unsigned most);
