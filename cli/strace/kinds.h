// What a log tells about the kinds of descriptors, beyond what the forecast follows itself.
#pragma once

#include "strace/arguments.h"

namespace ferry::strace {

// From the annotation of the subject, and from what the call has found out about it.
void learn_subject_kind(seen_file &subject, int argument, long number, const Arguments &arguments);

// Of the descriptors that the call has made. This follows forecast_call.
void learn_new_kinds(forecast &process, const observation &seen, const Arguments &arguments,
                     const Result &result);

} // namespace ferry::strace
