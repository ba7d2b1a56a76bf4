/* libtcx: plans a tensor contraction once, and runs it many times on the caller's own buffers.
 *
 * Compile with `pkg-config --cflags --libs tcx`. Later releases add to this interface and change
 * none of it. Text is UTF-8. The library prints nothing, starts no process and writes no file.
 *
 * Threads: separate problems and plans are independent. A function that takes a const handle may
 * be called on it from several threads at once; any other needs the handle to itself. */
#ifndef TCX_H
#define TCX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An equation with its sizes, and the options for planning and running it. */
typedef struct tcx_problem tcx_problem;

/* An order for a problem, with its kernels and its working memory. */
typedef struct tcx_plan tcx_plan;

/* The numbers are tcexplorer's exit statuses. */
typedef enum {
    TCX_OK = 0,
    TCX_FAILED = 1,
    TCX_BAD_INPUT = 2,
    TCX_CANNOT_RUN = 3 /* it does not fit in memory, or this machine cannot do what was asked */
} tcx_status;

/* The release, such as "0.1.0". */
const char *tcx_version(void);

/* Why this thread's last failing call failed. Valid until its next one. Never NULL. */
const char *tcx_last_error(void);

/* Parsing. A function that fails sets its result to NULL. */

/* Reads an einsum string, an equation, or the whole text of a .tcn file. */
tcx_status tcx_parse(const char *text, tcx_problem **problem);

/* Reads a .tcn or .json file. Its data files give only shapes and the data type. */
tcx_status tcx_load(const char *path, tcx_problem **problem);

/* Gives an input its shape, which is copied. Inputs count from 0, as they are written. */
tcx_status tcx_set_shape(tcx_problem *problem, int input, int rank, const int64_t *shape);

/* Takes the name and the value of one of these options of tcexplorer(1):
 *
 *   sizes "i=5,j=60"    dtype "f32"       memory-limit "16GB"   moves      objective
 *   order "p,r,q"       path "[(0, 1)]"   budget     work       seed       threads
 *   backend "simd"      isa               schedule   algorithm  cutoff     strategy
 *   split-exponent "true"
 *
 * The back end is cpu, simd or openmp, which is the default. The objective time uses the rates that
 * `tcexplorer calibrate` has kept, or else those of a usual machine. Of order and path, and of
 * budget and work, the one that was set last counts. */
tcx_status tcx_set_option(tcx_problem *problem, const char *name, const char *value);

/* Takes NULL too. */
void tcx_free_problem(tcx_problem *problem);

/* Planning. */

/* Searches as `tcexplorer run` does: by default for the fewest multiply-adds within the memory
 * limit, if one is set. It takes no memory for tensors, and the plan does not need the problem. */
tcx_status tcx_make_plan(const tcx_problem *problem, tcx_plan **plan);

/* Takes NULL too. */
void tcx_free_plan(tcx_plan *plan);

/* Inspecting. The plan owns what these point to. */

#define TCX_OUTPUT (-1)

int tcx_get_n_inputs(const tcx_plan *plan);

/* Points `shape` at the sizes of an input or of TCX_OUTPUT. Returns the rank, or -1 if there is no
 * such input. */
int tcx_get_shape(const tcx_plan *plan, int input, const int64_t **shape);

/* "f32", "f64", "c64" or "c128", or "i64" if the problem asked for that by name. A complex element
 * is its real part, then its imaginary part. */
const char *tcx_get_dtype(const tcx_plan *plan);

int tcx_get_n_steps(const tcx_plan *plan);

/* Points `operands` at what a step multiplies: the n inputs are 0 to n - 1, and step k makes
 * operand n + k. Returns how many they are, or -1 if there is no such step. */
int tcx_get_step(const tcx_plan *plan, int step, const int **operands);

/* The steps as an opt_einsum path. */
const char *tcx_get_path(const tcx_plan *plan);

/* "memory", "peak" or "largest", in elements, or "madds"; "time", in seconds, if that was the
 * objective. Infinite past a double's range, and NaN for any other name. */
double tcx_get_cost(const tcx_plan *plan, const char *objective);

/* An upper bound on a run, the caller's buffers included. This is what memory-limit bounds. */
double tcx_get_bytes(const tcx_plan *plan);

/* How many slices a run takes to keep to the limit; 1 if it is not sliced. */
double tcx_get_n_slices(const tcx_plan *plan);

/* 1 if the order is proven the best, or 0 if it is the best that was found. */
int tcx_is_exact(const tcx_plan *plan);

/* Running. */

/* Reads one buffer for each input, and overwrites `output`, which must overlap none of them. All
 * are dense, in C order and of the plan's data type, and need only that type's alignment. They may
 * differ from call to call. An empty one may be NULL, and so may that of an operand that is a
 * number. The first call allocates the working memory, and the plan keeps it.
 *
 * The order never pushes a number out of range. If the data type cannot hold the result, this
 * returns TCX_FAILED, and the output holds nothing of use. The buffers are copied only if an input
 * has to be conjugated or rescaled, or is a number; the memory limit holds then too. */
tcx_status tcx_execute(tcx_plan *plan, const void *const *inputs, void *output);

/* With the option split-exponent, the last result is the output times 2 to this power. */
int64_t tcx_get_exponent(const tcx_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
