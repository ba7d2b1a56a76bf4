/* What a job and its worker say to each other: one GVariant a line, in text form, each a kind and a
 * payload. Both ends are of one build, so this is not a format to keep. */
#pragma once

#include "engine/run/backends.h"
#include "engine/search/plan.h"

typedef enum {
    /* To the worker. */
    TCX_MESSAGE_RUN,  /* tcx_protocol_pack_run() */
    TCX_MESSAGE_SAVE, /* ay: the path */
    /* From it. */
    TCX_MESSAGE_LOADED, /* d: seconds spent on the inputs */
    TCX_MESSAGE_STEP,   /* i: the step that is starting; sent now and then */
    TCX_MESSAGE_REPEAT, /* (dxad): seconds, bytes measured so far, seconds of each step */
    TCX_MESSAGE_DONE,   /* (): the worker now waits, holding the output */
    TCX_MESSAGE_SAVED,  /* d: seconds */
    TCX_MESSAGE_ERROR,  /* (is): a TcxErrorCode and its message */
} TcxMessage;

/* A line, with its line break. Sinks a floating payload. */
char *tcx_protocol_format(TcxMessage kind, GVariant *payload);

/* The payload, or NULL if the line is not a message. */
GVariant *tcx_protocol_parse(const char *line, TcxMessage *kind);

GVariant *tcx_protocol_pack_run(const TcxPlan *plan, const TcxConfig *config, int repeats);
TcxPlan *tcx_protocol_unpack_run(GVariant *payload, TcxConfig *config, int *repeats);
