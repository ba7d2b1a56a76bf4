# Only the file of an instruction set is compiled for it, so one binary runs on any x86-64.
micro_kernels = {'cpu/portable.c': ['-fno-tree-vectorize', '-fno-tree-slp-vectorize']}
if host_machine.cpu_family() == 'x86_64'
  micro_kernels += {
    'simd/sse2.c': [],
    'simd/avx2.c': ['-mavx2', '-mfma'],
    'simd/avx512.c': ['-mavx512f', '-mfma'],
  }
endif

micro_libraries = []
foreach source, flags : micro_kernels
  micro_libraries += static_library(
    source.underscorify(),
    source,
    # Strict ISO C would keep a * b + c from becoming one instruction.
    c_args: flags + ['-ffp-contract=fast'],
    dependencies: base_dep,
  )
endforeach

openmp_dep = dependency('openmp')

kernels_dep = declare_dependency(
  link_with: static_library(
    'tcx-kernels',
    'step.c',
    'cpu/axes.c',
    'cpu/backend.c',
    'cpu/choose.c',
    'cpu/nest.c',
    'cpu/schedule.c',
    'openmp/backend.c',
    'openmp/threads.c',
    'simd/backend.c',
    'simd/isa.c',
    link_whole: micro_libraries,
    dependencies: [base_dep, openmp_dep],
  ),
  dependencies: [base_dep, openmp_dep],
)
