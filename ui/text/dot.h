/* A state graph in Graphviz's DOT language. */
#pragma once

#include "ui/text/captions.h"

char *tcx_dot_format(const TcxCaptions *captions);
