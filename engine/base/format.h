/* Numbers as people read them, for messages, tables and figures. The caller frees each text. */
#pragma once

#include "engine/base/count.h"

/* "25,650", or "1.23e+45" from 10^15 on. */
char *tcx_format_count(TcxCount count);
char *tcx_format_whole(double value);

/* "6.1 kB", or "1.23e+45 bytes" past the named units. */
char *tcx_format_bytes(TcxCount bytes);
char *tcx_format_size(double value);

/* The same, but rounded up to four digits, so that it is enough as a memory limit. */
char *tcx_format_enough_bytes(TcxCount bytes);

/* 2^bits, as "3.2e+400". */
char *tcx_format_power(double bits, int decimals);

char *tcx_format_number(double value); /* "0.012", "45.1" or "12,345" */
char *tcx_format_factor(double value); /* "4.51×" */
char *tcx_format_ratio(double ratio);  /* "4.51" or "countless", to be followed by "times" */
char *tcx_format_percent(double share);
char *tcx_format_brief(double value); /* "44.1 M" */

char *tcx_format_seconds(double seconds);   /* "12.3 ms" */
char *tcx_format_long_time(double seconds); /* "75 seconds", "3 hours" or "4e+09 years" */
