report_sources = files(
  'figures/export.c',
  'report/captions.c',
  'report/describe.c',
  'report/dot.c',
  'report/json.c',
)
report_deps = [engine_dep, dependency('json-glib-1.0', include_type: 'system')]

if have_figures
  report_sources += files(
    'figures/axis.c',
    'figures/charts.c',
    'figures/graph-figure.c',
    'figures/graph-layout.c',
    'figures/paint.c',
    'figures/scene.c',
    'figures/svg.c',
    'figures/text.c',
    'figures/theme.c',
  )
  report_deps += figure_deps
endif

report_dep = declare_dependency(
  link_with: static_library('tcx-report', report_sources, dependencies: report_deps),
  dependencies: report_deps,
)

window_dep = declare_dependency()
