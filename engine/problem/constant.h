/* Numbers that are written in an equation or a call: 3, 0.5, 1e-3, 2j. */
#pragma once

#include "kernels/number.h"

typedef struct {
    TcxLongNumber value;
    gboolean whole; /* a product of it and integers is of integers */
} TcxConstant;

#define TCX_CONSTANT_ONE ((TcxConstant){1, TRUE})

/* Reads a number without a sign, as Python does. Returns its bytes, or 0 if `text` begins with none
 * or with one that a double cannot hold. */
gsize tcx_constant_read(const char *text, TcxConstant *constant);

static inline void tcx_constant_multiply(TcxConstant *product, const TcxConstant *factor)
{
    product->value *= factor->value;
    product->whole &= factor->whole;
}

static inline gboolean tcx_constant_is_complex(const TcxConstant *constant)
{
    return cimagl(constant->value) != 0;
}

/* Whether it can be written down again: a product of numbers may pass a double's range. */
gboolean tcx_constant_is_in_range(const TcxConstant *constant);

/* "-3", "0.5", "2j" or "(1+2j)", which both an equation and Python read. */
char *tcx_constant_format(const TcxConstant *constant);

/* What stands before the factors of a product: "", "-" or the number and a space. */
char *tcx_constant_format_coefficient(const TcxConstant *constant);
