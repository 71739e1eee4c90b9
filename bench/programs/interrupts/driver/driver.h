#pragma once

/* The number in an environment variable, or 0. */
long driver_setting(const char *name);
