report_sources = files(
  'comparison/analysis.c',
  'comparison/csv.c',
  'comparison/export.c',
  'comparison/machine.c',
  'comparison/results.c',
  'comparison/snapshot.c',
  'comparison/verdict.c',
  'figures/export.c',
  'report/captions.c',
  'report/describe.c',
  'report/dot.c',
  'report/json-parts.c',
  'report/json-run.c',
  'report/json.c',
  'report/standing.c',
)
report_deps = [engine_dep]

if have_figures
  report_sources += files(
    'comparison/bars.c',
    'comparison/curves.c',
    'comparison/panel.c',
    'comparison/sheet.c',
    'figures/axis.c',
    'figures/charts.c',
    'figures/graph-figure.c',
    'figures/graph-layout.c',
    'figures/paint.c',
    'figures/scene.c',
    'figures/search-curve.c',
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
if have_gui
  resources = import('gnome').compile_resources(
    'resources',
    'resources.xml',
    source_dir: ['.', '../data'],
    c_name: 'tcx',
    extra_args: '--manual-register',
  )
  window_dep = declare_dependency(
    link_with: static_library(
      'tcx-window',
      'application.c',
      'backend-dot.c',
      'chart-view.c',
      'compare-page.c',
      'comparer.c',
      'contender-bar.c',
      'contender-chip.c',
      'document.c',
      'editor.c',
      'file-dialogs.c',
      'graph-pane.c',
      'graph-view.c',
      'hardware.c',
      'history.c',
      'limit-entry.c',
      'message-dialogs.c',
      'mpi-settings.c',
      'order-pane.c',
      'problem-pane.c',
      'progress.c',
      'run-pane.c',
      'runner.c',
      'size-row.c',
      'solution.c',
      'sweep-menu.c',
      'tensor-row.c',
      'window-actions.c',
      'window-files.c',
      'window.c',
      'wrap-layout.c',
      resources,
      dependencies: [report_dep, gui_deps],
    ),
    dependencies: [report_dep, gui_deps],
  )
endif
