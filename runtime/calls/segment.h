/* How libferry opens and closes a segment: by a close that would fail, if the gate let it pass. */
#pragma once

#define SEGMENT_DESCRIPTOR (-0x46657272)
#define SEGMENT_START 0x7374617274L /* the second argument */
#define SEGMENT_FLUSH 0x666c757368L
