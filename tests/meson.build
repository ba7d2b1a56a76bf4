executable('test-backends', 'kernels/test-backends.c', 'support/steps.c', dependencies: kernels_dep)
executable('bench-matmul', 'bench/bench-matmul.c', 'support/steps.c', dependencies: [kernels_dep, dependency('openblas')])
