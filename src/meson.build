tcexplorer = executable(
  'tcexplorer',
  'backends.c',
  'graph.c',
  'main.c',
  'options.c',
  'plan.c',
  'print.c',
  'run.c',
  dependencies: [report_dep, window_dep],
  install: true,
)

worker = executable(
  'tcexplorer-worker',
  'worker.c',
  dependencies: engine_dep,
  install: true,
  install_dir: get_option('libexecdir'),
)
