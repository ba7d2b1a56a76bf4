/* What is known of one run so far: its prediction, and the timings that have arrived. */
#pragma once

#include "engine/run/program.h"

typedef struct {
    TcxProgram *program;
    int repeats; /* asked for */
    gboolean loaded;
    int step;             /* the last one known to have started */
    GArray *seconds;      /* of double, by repeat; the first is cold */
    GArray *step_seconds; /* of double, by repeat and then step */
    double load_seconds;
    double save_seconds;
    gint64 measured_bytes; /* negative until the first repeat ends */
} TcxRecord;

TcxRecord *tcx_record_new(TcxPlan *plan, const TcxConfig *config, int repeats);
TcxRecord *tcx_record_ref(TcxRecord *record);
void tcx_record_unref(TcxRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxRecord, tcx_record_unref)

typedef struct {
    double least;
    double median;
    double most;
} TcxSpread;

#define TCX_WHOLE_REPEAT (-1)

/* The seconds of one step, or of the whole repeat. Needs one repeat, and leaves out the cold one
 * once there are more. */
TcxSpread tcx_record_spread(const TcxRecord *record, int step);

/* At the median, counting 2 for each multiply-add. */
double tcx_record_flop_rate(const TcxRecord *record, int step);
